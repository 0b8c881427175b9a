/* Two makecontext coroutines interleave with the main stack. Like a thread, each
   coroutine is rooted at its entry function. */
#include <stdio.h>
#include <ucontext.h>

enum { SIZE = 1 << 17 };
static ucontext_t home, ctx[2];
static char low[SIZE];
static volatile int sum;

static void work(int x)
{
    sum += x;
}
static void pause_self(int id)
{
    swapcontext(&ctx[id], &home);
}
static void producer(void)
{
    for (int i = 0; i < 2; i++) {
        work(1);
        pause_self(0);
    }
}
static void nested(void)
{
    pause_self(1);
    work(10);
}
static void consumer(void)
{
    nested();
    nested();
}
static void resume(int id)
{
    swapcontext(&home, &ctx[id]);
    work(100);
}

static void prepare(int id, char *stack, void (*entry)(void))
{
    getcontext(&ctx[id]);
    ctx[id].uc_stack.ss_sp = stack;
    ctx[id].uc_stack.ss_size = SIZE;
    ctx[id].uc_link = &home;
    makecontext(&ctx[id], entry, 0);
}

int main(void)
{
    char high[SIZE];
    prepare(0, low, producer);
    prepare(1, high, consumer);
    for (int i = 0; i < 3; i++) {
        resume(0);
        resume(1);
    }
    printf("sum %d\n", sum);
    return 0;
}
