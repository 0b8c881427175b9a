/* Calls to const and pure functions may be merged or dropped by the optimizer,
   hooks included. The source makes 10 calls to each. */
#include <stdio.h>

static volatile int seed = 3;

__attribute__((const, noinline)) int square(int x)
{
    return x * x;
}
__attribute__((pure, noinline)) int first(const int *p)
{
    return *p;
}

int main(void)
{
    int x = seed, sum = 0;
    for (int i = 0; i < 10; i++)
        sum += square(x) + first(&x);
    printf("sum %d\n", sum);
    return 0;
}
