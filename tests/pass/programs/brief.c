/* Spends a fifth of a second of CPU time in a loop, an inlined brief function and a called one. Built at -O2,
 * `churn` and `called` exist only as gcc's clones. */
#include <time.h>

static volatile unsigned sink;

static inline unsigned inlined(unsigned x)
{
    return x * (x + 1) / ((x & 7) + 1) + 12345;
}

__attribute__((noinline)) static unsigned called(unsigned x, unsigned mask)
{
    return x * (x + 3) / ((x & mask) + 1) + 1;
}

__attribute__((noinline)) static unsigned churn(unsigned x, int rounds)
{
    for (int i = 0; i < rounds; i++)
        x = called(inlined(x), 3);
    return x;
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        sink = churn(sink, 100000);
}
