/* Spends a fifth of a second of CPU time in a function that is inlined into another. */
#include <time.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void inner(void)
{
    for (unsigned long i = 0; i < 10000; i++)
        sink += i;
}

__attribute__((noinline)) static void host(void)
{
    inner();
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < 100; i++)
            host();
}
