/* A JIT that makes its code with libtcc, and names it in every way that iflame reads. */
#include "tests/runtime/programs/busy.h"

#include <fcntl.h>
#include <iflame.h>
#include <libtcc.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { ROOM = 1 << 16 };

static FILE *map;
static int dump;

static char *generate(void)
{
    char *code = mmap(NULL, ROOM, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    TCCState *compiler = tcc_new();
    tcc_set_options(compiler, "-nostdlib");
    tcc_set_output_type(compiler, TCC_OUTPUT_MEMORY);
    REQUIRE(tcc_compile_string(compiler, "void f(void) { for (int i = 0; i < 300000; i++); }") == 0);
    REQUIRE(tcc_relocate(compiler, NULL) < ROOM && tcc_relocate(compiler, code) == 0);
    code = tcc_get_symbol(compiler, "f");
    tcc_delete(compiler);
    return code;
}

enum { SIZE = 0x100 };

/* Each caller shows in the report which run a sample belongs to. */
#define RUNNER(name)                                                                                         \
    APART static void name(const char *code)                                                                 \
    {                                                                                                        \
        KEEP_BUSY((void (*)(void))(uintptr_t)code)();                                                        \
    }
RUNNER(run_first)
RUNNER(run_second)
RUNNER(run_third)

/* Prints the file's name, for the test to remove it. */
static const char *map_path(void)
{
    static char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    REQUIRE(dprintf(STDOUT_FILENO, "%s ", path) > 0);
    return path;
}

static void list(const char *code, const char *name)
{
    map = map ? map : fopen(map_path(), "a");
    REQUIRE(map && fprintf(map, "%lx %x %s\n", (unsigned long)code, SIZE, name) > 0);
}

static void list_now(const char *code, const char *name)
{
    list(code, name);
    fflush(map);
}

static void calls(void)
{
    char *code = generate();
    char *copy = generate();
    iflame_code_add(code, SIZE, "old");
    run_first(code);
    iflame_code_add(code, SIZE, "new one");
    run_second(code);
    iflame_code_move(code, copy);
    run_third(copy);
}

static void perf_map(void)
{
    char *code = generate();
    char *copy = generate();
    list_now(code, "old");
    run_first(code);
    fprintf(map, "0x%lX\t0x%x  new one \r\n\n%lx %x new", (unsigned long)code, SIZE, (unsigned long)copy,
            SIZE);
    fflush(map);
    run_second(code);
    fputs(" one\n", map);
    fflush(map);
    run_third(copy);
}

/* `fields` are those after the ids of the process and the thread. */
static void add_record(uint32_t type, const uint64_t *fields, size_t count, const char *name)
{
    size_t name_size = name ? strlen(name) + 1 : 0;
    uint32_t head[6] = {type, (uint32_t)(sizeof head + count * sizeof *fields + name_size), 0, 0,
                        (uint32_t)getpid()};
    REQUIRE(write(dump, head, sizeof head) > 0 && write(dump, fields, count * sizeof *fields) > 0 &&
            write(dump, name ? name : "", name_size) >= 0);
}

static void jitdump(void)
{
    char path[32];
    snprintf(path, sizeof path, "jit-%d.dump", getpid());
    dump = open(path, O_RDWR | O_CREAT, 0600);
    const uint32_t header[10] = {0x4A695444, 1, sizeof header, 0, 0, (uint32_t)getpid()};
    REQUIRE(write(dump, header, sizeof header) > 0 &&
            mmap(NULL, 1, PROT_READ, MAP_PRIVATE, dump, 0) != MAP_FAILED);
    char *code = generate();
    char *copy = generate();
    uint64_t from = (uintptr_t)code, to = (uintptr_t)copy;
    add_record(2, (uint64_t[]){from, 0}, 2, NULL); /* debug information */
    add_record(0, (uint64_t[]){from, from, SIZE, 1}, 4, "old");
    run_first(code);
    add_record(0, (uint64_t[]){from, from, SIZE, 2}, 4, "new one");
    run_second(code);
    add_record(1, (uint64_t[]){to, from, to, SIZE, 2}, 5, NULL);
    run_third(copy);
}

static void removed(void)
{
    char *code = generate();
    iflame_code_add(code, SIZE, "old");
    run_first(code);
    iflame_code_remove(code, SIZE);
    run_second(code);
}

/* Leaves the entries for exit to write. */
static void buffered(void)
{
    char *code = generate();
    char *copy = generate();
    list(code, "_ZN3jit4loopEv");
    fprintf(map, "%lx %x unfinished", (unsigned long)copy, SIZE);
    run_first(code);
    run_second(copy);
}

static void malformed(void)
{
    char *code = generate();
    list(code + ROOM, "other");
    fputs("no numbers\n1000 20\n1000 2g name\n10000000000000000 1 name\n", map);
    list_now(code, "old");
    run_first(code);
    if (arguments[0])
        raise(SIGKILL);
}

static void linked(void)
{
    char *code = generate();
    REQUIRE((map = fopen("target", "w")) && symlink(realpath("target", NULL), map_path()) == 0);
    list_now(code, "old");
    run_first(code);
}

static void foreign(void)
{
    char *code = generate();
    list_now(code, "old");
    REQUIRE(fchown(fileno(map), 65534, 65534) == 0);
    run_first(code);
}

/* The test has left an entry for all addresses. The argument is how to open the file. */
static void stale(void)
{
    char *code = generate();
    run_first(code);
    char *copy = generate();
    REQUIRE((map = fopen(map_path(), arguments[0])));
    list_now(copy, "a name that is longer than the whole of the stale file");
    run_second(copy);
}

static void forked(void)
{
    char *code = generate();
    iflame_code_add(code, SIZE, "old");
    run_first(code);
    if (fork() == 0)
        run_second(code);
    wait(NULL);
}

static void many(void)
{
    char *code = generate();
    for (uintptr_t i = 0; i < 200000; i++)
        list((const char *)(ROOM + i * SIZE), "never run");
    list_now(code, "old");
    run_first(code);
}

int main(int argc, char **argv)
{
    OFFER(calls);
    OFFER(perf_map);
    OFFER(jitdump);
    OFFER(removed);
    OFFER(buffered);
    OFFER(malformed);
    OFFER(linked);
    OFFER(foreign);
    OFFER(stale);
    OFFER(forked);
    OFFER(many);
}
