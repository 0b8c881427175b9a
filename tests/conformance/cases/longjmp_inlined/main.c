/* longjmp abandons frames that were inlined into the setjmp caller, so dead and
   live frames share one stack pointer. The setjmp caller asks to be inlined. */
#include <setjmp.h>
#include <stdio.h>

#define INLINE static inline __attribute__((always_inline))
static jmp_buf env;
static volatile int sum, armed = 1;

static __attribute__((noinline)) void jump(void)
{
    if (armed)
        longjmp(env, 1);
}
INLINE void inner(void)
{
    jump();
    sum += 100;
}
INLINE void outer(void)
{
    inner();
    sum += 100;
}
INLINE void after_inline(void)
{
    sum += 1;
}
static __attribute__((noinline)) void after_call(void)
{
    sum += 2;
}

static inline void guard(void)
{
    if (setjmp(env) == 0)
        outer();
    after_inline();
    after_call();
}

int main(void)
{
    guard();
    guard();
    after_call();
    printf("sum %d\n", sum);
    return 0;
}
