/* Spends its time in ways that timestamps alone cannot tell apart, and prints the CPU time of each in
 * nanoseconds. Every function here is frequent and short, but for a few calls. */
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { CALLS = 200000, RARE_CALL = CALLS / 2 + 1, LONG_NS = 200000000, BLOCK = 1 << 20 };

static volatile unsigned sink;
static char block[BLOCK];
static void *(*volatile search)(const void *, int, size_t) = memchr;

__attribute__((no_instrument_function)) static long long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

__attribute__((always_inline)) static inline void compute(int call)
{
    sink++;
    if (call != RARE_CALL)
        return;
    long long start = cpu_ns();
    while (cpu_ns() - start < LONG_NS)
        for (int i = 0; i < BLOCK; i++)
            sink = sink * 3 + 1;
    printf("compute %lld\n", cpu_ns() - start);
}

__attribute__((noinline)) static void scan(int call)
{
    sink++;
    if (call != RARE_CALL)
        return;
    long long start = cpu_ns();
    while (cpu_ns() - start < LONG_NS)
        for (int i = 0; i < 32; i++)
            sink += search(block, 1, BLOCK) != NULL;
    printf("scan %lld\n", cpu_ns() - start);
}

int main(void)
{
    memset(block, 2, BLOCK);
    for (int call = 0; call < CALLS; call++) {
        compute(call);
        scan(call);
    }
    return 0;
}
