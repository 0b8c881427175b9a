/* longjmp skips three frames. The function that continues then calls one with a
   bigger frame, or one with a smaller frame, than the frames it skipped. */
#include <setjmp.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static jmp_buf env;
static volatile int sum, armed = 1;

static NOINLINE void three(void)
{
    if (armed)
        longjmp(env, 1);
}
static NOINLINE void two(void)
{
    three();
    sum += 1000;
}
static NOINLINE void one(void)
{
    volatile char pad[128];
    pad[0] = 1;
    two();
    sum += pad[0];
}
static NOINLINE void big(void)
{
    volatile char pad[4096];
    pad[9] = 2;
    sum += pad[9];
}
static NOINLINE void small(void)
{
    sum += 3;
}

static NOINLINE void then_big(void)
{
    if (setjmp(env) == 0)
        one();
    big();
}
static NOINLINE void then_small(void)
{
    if (setjmp(env) == 0)
        one();
    small();
}
static NOINLINE void then_return(void)
{
    if (setjmp(env) == 0)
        one();
}

int main(void)
{
    for (int i = 0; i < 2; i++) {
        then_big();
        then_small();
        then_return();
    }
    small();
    printf("sum %d\n", sum);
    return 0;
}
