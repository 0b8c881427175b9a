/* Handlers run on an alternate stack below, then above, the interrupted frames.
   On each stack the handler returns once and leaves by siglongjmp once. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
enum { SIZE = 1 << 17 };
static char low[SIZE];
static sigjmp_buf env;
static volatile int sum, leave;

static NOINLINE void note(void)
{
    sum += 1;
}
static void handler(int sig)
{
    (void)sig;
    note();
    if (leave)
        siglongjmp(env, 1);
}
static NOINLINE void trigger(void)
{
    raise(SIGUSR1);
    note();
}

static NOINLINE void run_on(char *stack)
{
    stack_t ss = {.ss_sp = stack, .ss_size = SIZE};
    sigaltstack(&ss, NULL);
    leave = 0;
    trigger();
    leave = 1;
    if (sigsetjmp(env, 1) == 0)
        trigger();
    note();
    ss.ss_flags = SS_DISABLE;
    sigaltstack(&ss, NULL);
}

int main(void)
{
    char high[SIZE];
    struct sigaction sa = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigaction(SIGUSR1, &sa, NULL);
    run_on(low);
    run_on(high);
    printf("sum %d\n", sum);
    return 0;
}
