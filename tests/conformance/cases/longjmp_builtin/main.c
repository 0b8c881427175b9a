/* __builtin_longjmp makes no library call, so it cannot be intercepted. */
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static void *env[5];
static volatile int sum, armed = 1;

static NOINLINE void two(void)
{
    if (armed)
        __builtin_longjmp(env, 1);
}
static NOINLINE void one(void)
{
    two();
    sum += 100;
}
static NOINLINE void big(void)
{
    volatile char pad[4096];
    pad[9] = 2;
    sum += pad[9];
}
static NOINLINE void guard(void)
{
    if (__builtin_setjmp(env) == 0)
        one();
    big();
}

int main(void)
{
    guard();
    guard();
    printf("sum %d\n", sum);
    return 0;
}
