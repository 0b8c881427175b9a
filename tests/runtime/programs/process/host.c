/* Programs that live under limits, on a kernel that lacks something, or with floating-point traps. */
#include "tests/runtime/programs/scenario.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { MEBIBYTE = 1 << 20 };

static pthread_barrier_t started;

static void *stay(void *unused)
{
    leaf();
    pthread_barrier_wait(&started);
    pause();
    return unused;
}

UNHOOKED static void start_threads(long count)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    pthread_barrier_init(&started, NULL, 2);
    while (count-- > 0) {
        REQUIRE(!pthread_create(&(pthread_t){0}, &attributes, stay, NULL));
        pthread_barrier_wait(&started);
    }
}

UNHOOKED static void *take_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

/* The arguments are its threads, the depth of its tree of calls, and the MiB that it then needs. */
static void fill(void)
{
    start_threads(argument(0));
    branch(argument(1));
    size_t size = (size_t)argument(2) * MEBIBYTE;
    munmap(take_memory(size), size);
    print_tallies();
}

static void count_mappings(void)
{
    start_threads(argument(0));
    FILE *maps = fopen("/proc/self/maps", "r");
    long lines = 0;
    for (int byte; (byte = getc(maps)) != EOF;)
        lines += byte == '\n';
    printf("%ld\n", lines);
}

UNHOOKED static long locked_kib(void)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status) && strncmp(line, "VmLck:", 6) != 0)
        continue;
    fclose(status);
    return strtol(line + 6, NULL, 10);
}

/* Prints the KiB that it has locked. The argument is 1 to lock the memory that it gets later, too. */
static void lock_memory(void)
{
    branch(10);
    REQUIRE(!mlockall(MCL_CURRENT | (argument(0) ? MCL_FUTURE : 0)));
    start_threads(4);
    branch(12);
    take_memory(MEBIBYTE);
    printf("%ld\n", locked_kib());
}

static void floating_point(void)
{
    REQUIRE(!fetestexcept(FE_ALL_EXCEPT) && !fesetround(FE_UPWARD));
    feenableexcept(FE_ALL_EXCEPT);
    start_threads(1);
    branch(10);
    call_leaf(3000000);
    sleep_ms(1);
    REQUIRE(!fetestexcept(FE_ALL_EXCEPT) && fegetround() == FE_UPWARD);
}

/* Runs another scenario where the named system call returns the errno that follows it. */
static void without(void)
{
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
    REQUIRE(
        !seccomp_rule_add(rules, SCMP_ACT_ERRNO(argument(1)), seccomp_syscall_resolve_name(arguments[0]), 0));
    REQUIRE(!seccomp_load(rules));
    execv(arguments[2], arguments + 2);
    abort();
}

UNHOOKED static long fork_by(const char *means)
{
    if (strcmp(means, "syscall") == 0)
        return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
#ifdef __x86_64__
    long outcome = SYS_fork;
    if (strcmp(means, "assembly") == 0) {
        __asm__ volatile("syscall" : "+a"(outcome) : : "rcx", "r11", "memory");
        return outcome;
    }
#endif
    return _Fork();
}

static void fork_unseen(void)
{
    int status;
    call_leaf(3);
    if (fork_by(arguments[0]) == 0) {
        branch(10);
        call_leaf(1000);
        _exit(0);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
    branch(2);
    print_tallies();
}

int main(int argc, char **argv)
{
    OFFER(fill);
    OFFER(count_mappings);
    OFFER(lock_memory);
    OFFER(floating_point);
    OFFER(without);
    OFFER(fork_unseen);
    return 0;
}
