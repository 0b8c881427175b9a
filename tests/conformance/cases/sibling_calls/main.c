/* Calls in tail position keep their caller in the path. The void functions let
   the compiler reach the exit hook by a jump, after the frame is gone. */
#include <stdio.h>

static volatile int sum;

__attribute__((noinline)) void last(int x)
{
    sum += x;
}
__attribute__((noinline)) void middle(int x)
{
    last(x + 1);
}
__attribute__((noinline)) void first(int x)
{
    middle(x * 2);
}
__attribute__((noinline)) void down(int n)
{
    if (n > 0)
        down(n - 1);
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        first(i);
    down(2);
    last(1);
    printf("sum %d\n", sum);
    return 0;
}
