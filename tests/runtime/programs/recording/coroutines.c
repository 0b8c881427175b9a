/* Coroutines made with makecontext. */
#include "tests/runtime/programs/scenario.h"

#include <iflame.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { COROUTINES = 500, STACK_SIZE = 32 << 10 };

static ucontext_t home, contexts[COROUTINES], *current;
static char stacks[COROUTINES][STACK_SIZE];

APART static void yield(void)
{
    swapcontext(current, &home);
}

APART static void resume(int index)
{
    current = &contexts[index];
    swapcontext(&home, current);
}

static void body(void)
{
    leaf();
    yield();
    leaf();
}

UNHOOKED static void make(int index, void (*function)(void), ucontext_t *link)
{
    getcontext(&contexts[index]);
    contexts[index].uc_stack = (stack_t){stacks[index], 0, STACK_SIZE};
    contexts[index].uc_link = link;
    makecontext(&contexts[index], function, 0);
}

static void many(void)
{
    for (int i = 0; i < COROUTINES; i++)
        make(i, body, &home);
    for (int i = 0; i < 2 * COROUTINES; i++)
        resume(i % COROUTINES);
}

static void announce_and_yield(void)
{
    for (;;) {
        leaf();
        iflame_fiber_switch(NULL);
        swapcontext(&contexts[0], &home);
    }
}

/* It needs no declaration, but may have one. */
static void announced(void)
{
    iflame_fiber *fiber = iflame_fiber_create(stacks[0], STACK_SIZE);
    make(0, announce_and_yield, NULL);
    for (int i = 0; i < 100; i++) {
        iflame_fiber_switch(fiber);
        swapcontext(&home, &contexts[0]);
        leaf();
    }
}

static void reuse_stack(void)
{
    for (int i = 0; i < 1000; i++) {
        make(0, body, &home);
        resume(0);
    }
    resume(0);
}

static void first(void)
{
    leaf();
}

static void chain(void)
{
    make(1, body, &home);
    make(0, first, &contexts[1]);
    current = &contexts[1];
    swapcontext(&home, &contexts[0]);
    resume(1);
    leaf();
}

APART static void go_back(void)
{
    setcontext(&home);
}

static void loop_by_setcontext(void)
{
    getcontext(&home);
    leaf();
    if (leaf_calls < 3)
        go_back();
}

static void *finish(void *unused)
{
    resume(0);
    return unused;
}

static void change_thread(void)
{
    make(0, body, &home);
    resume(0);
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, finish, NULL) && !pthread_join(thread, NULL));
}

static void cross_fork(void)
{
    make(0, body, &home);
    resume(0);
    if (fork() != 0)
        wait(NULL);
    resume(0);
}

static void sleep_between(void)
{
    make(0, body, &home);
    resume(0);
    sleep_ms(300);
    swapcontext(&home, &contexts[0]);
    sleep_ms(300);
}

UNHOOKED static void without_hooks(void)
{
}

APART static void run_unhooked(void)
{
    make(0, without_hooks, &home);
    swapcontext(&home, &contexts[0]);
}

static void unhooked(void)
{
    run_unhooked();
    leaf();
}

static jmp_buf landings[2];

APART static void jump(void)
{
    longjmp(landings[0], 1);
}

static void jump_after_return(void)
{
    make(0, first, &home);
    swapcontext(&home, &contexts[0]);
    if (!setjmp(landings[0]))
        jump();
    sleep_ms(300);
}

APART static void hop(int from)
{
    if (!_setjmp(landings[from]))
        _longjmp(landings[!from], 1);
}

static void hopper(void)
{
    for (;;) {
        branch(2);
        hop(1);
    }
}

/* Starts a coroutine properly, and then switches by longjmp, as some libraries do for speed. */
static void undeclared(void)
{
    make(0, hopper, NULL);
    if (!_setjmp(landings[0]))
        setcontext(&contexts[0]);
    for (int i = 0; i < 10000; i++) {
        leaf();
        hop(0);
    }
    print_tallies();
}

int main(int argc, char **argv)
{
    OFFER(many);
    OFFER(announced);
    OFFER(reuse_stack);
    OFFER(chain);
    OFFER(loop_by_setcontext);
    OFFER(change_thread);
    OFFER(cross_fork);
    OFFER(sleep_between);
    OFFER(jump_after_return);
    OFFER(unhooked);
    OFFER(undeclared);
    return 0;
}
