/* Compiles formulas to machine code with libtcc, and tells iflame their names. */
#include <iflame.h>
#include <libtcc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CODE_ROOM = 1 << 16 };

typedef double formula(long steps);

/* Every formula goes to the same address, in place of the one before. */
static formula *compile(char *memory, const char *name, const char *step)
{
    char source[256];
    snprintf(source, sizeof source, "double f(long n) { double x = 1; while (n--) x = %s; return x; }", step);
    TCCState *compiler = tcc_new();
    tcc_set_options(compiler, "-nostdlib");
    tcc_set_output_type(compiler, TCC_OUTPUT_MEMORY);
    int size = tcc_compile_string(compiler, source) == 0 ? tcc_relocate(compiler, NULL) : -1;
    if (size < 0 || size > CODE_ROOM || mprotect(memory, CODE_ROOM, PROT_READ | PROT_WRITE) != 0 ||
        tcc_relocate(compiler, memory) != 0) {
        fprintf(stderr, "cannot compile %s\n", name);
        exit(1);
    }
    union {
        void *address;
        formula *function;
    } entry = {tcc_get_symbol(compiler, "f")};
    tcc_delete(compiler);
    iflame_code_add(memory, (size_t)size, name);
    return entry.function;
}

static void evaluate(char *memory, const char *name, const char *step, long steps)
{
    printf("%s: %.6f\n", name, compile(memory, name, step)(steps));
}

int main(void)
{
    char *memory = mmap(NULL, CODE_ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return 1;
    evaluate(memory, "golden ratio", "1 + 1 / x", 30000000);
    evaluate(memory, "root of two", "x / 2 + 1 / x", 10000000);
    iflame_code_remove(memory, CODE_ROOM);
    return munmap(memory, CODE_ROOM);
}
