/* A chain of 1,000,000 guaranteed tail calls must overflow no stack. Each call
   replaces its caller, so ping and pong are both children of main. */
#include <stdio.h>

static volatile long length = 1000000;

static long pong(long n, long acc);

static __attribute__((noinline)) long ping(long n, long acc)
{
    if (n == 0)
        return acc;
    __attribute__((musttail)) return pong(n - 1, acc + 1);
}

static __attribute__((noinline)) long pong(long n, long acc)
{
    if (n == 0)
        return acc;
    __attribute__((musttail)) return ping(n - 1, acc + 2);
}

int main(void)
{
    printf("sum %ld\n", ping(length, 0));
    return 0;
}
