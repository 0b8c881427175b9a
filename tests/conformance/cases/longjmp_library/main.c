/* setjmp and longjmp both happen inside an uninstrumented shared library that
   is called from an inlined function and calls back into the program. */
#include <stdio.h>

int protect(void (*body)(void));
void fail(void);

static volatile int sum;

static void deep(void)
{
    fail();
}
static void body(void)
{
    deep();
    sum += 100;
}
static void after(void)
{
    sum += 1;
}
static inline __attribute__((always_inline)) void attempt(void)
{
    sum += protect(body);
    after();
}

int main(void)
{
    attempt();
    attempt();
    after();
    printf("sum %d\n", sum);
    return 0;
}
