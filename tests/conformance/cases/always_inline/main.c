/* always_inline functions are inlined even at -O0 and must still be counted. */
#include <stdio.h>

static inline __attribute__((always_inline)) int inner(int x)
{
    return x ^ 5;
}
static inline __attribute__((always_inline)) int outer(int x)
{
    return inner(x) + inner(x + 2);
}
static __attribute__((noinline)) int host(int x)
{
    return outer(x);
}

int main(void)
{
    int sum = outer(1);
    for (int i = 0; i < 4; i++)
        sum += host(i);
    printf("sum %d\n", sum);
    return 0;
}
