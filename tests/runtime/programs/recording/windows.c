/* Turns recording off and on. `leaf` is called only while it is on, and `unseen` only while it is off. */
#include "tests/runtime/programs/scenario.h"

#include <errno.h>
#include <iflame.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <ucontext.h>

static pthread_barrier_t turn;

UNHOOKED static void set_paused(int paused)
{
    paused ? iflame_pause() : iflame_resume();
}

APART static void unseen(void)
{
    __asm__ volatile("");
}

APART static void descend(long levels, void (*at_bottom)(void))
{
    unseen();
    if (levels > 1)
        descend(levels - 1, at_bottom);
    else
        at_bottom();
}

APART static void resume_here(void)
{
    iflame_resume();
    iflame_resume();
    call_leaf(3);
}

static void middle_of_a_stack(void)
{
    iflame_pause();
    iflame_pause();
    descend(argument(0), resume_here);
    leaf();
}

APART static void pause_here(void)
{
    sleep_ms(50);
    iflame_pause();
    sleep_ms(600);
}

static void times(void)
{
    pause_here();
    iflame_resume();
    sleep_ms(50);
}

static void *sleep_through(void *unused)
{
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    return unused;
}

static void *take_turns(void *unused)
{
    for (int round = 0; round < 100; round++) {
        pthread_barrier_wait(&turn);
        (round % 2 ? unseen : leaf)();
        pthread_barrier_wait(&turn);
    }
    return unused;
}

UNHOOKED static pthread_t start(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, routine, argument));
    return thread;
}

static void other_threads(void)
{
    pthread_barrier_init(&turn, NULL, 2);
    pthread_t thread = start(take_turns, NULL);
    for (int round = 0; round < 100; round++) {
        set_paused(round % 2);
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
    }
    pthread_join(thread, NULL);
}

/* The sleeper makes no call from before the pause until after it, or until the end. */
static void sleeper(void)
{
    pthread_barrier_init(&turn, NULL, 2);
    pthread_t thread = start(sleep_through, NULL);
    pthread_barrier_wait(&turn);
    pause_here();
    iflame_resume();
    sleep_ms(50);
    if (argument(0)) {
        pthread_barrier_wait(&turn);
        pthread_join(thread, NULL);
    }
}

/* The thread begins its wait in a pause, and ends it in the next. */
static void whole_window_asleep(void)
{
    iflame_pause();
    pthread_barrier_init(&turn, NULL, 2);
    pthread_t thread = start(sleep_through, NULL);
    pthread_barrier_wait(&turn);
    sleep_ms(600);
    iflame_resume();
    sleep_ms(100);
    iflame_pause();
    pthread_barrier_wait(&turn);
    pthread_join(thread, NULL);
}

static jmp_buf way_out;
static ucontext_t home, away;

APART static void jump_out(void)
{
    longjmp(way_out, 1);
}

APART static void yield(void)
{
    swapcontext(&away, &home);
    leaf();
}

static void coroutine(void)
{
    descend(1, yield);
}

static void jumps(void)
{
    static char stack[1 << 16];
    iflame_pause();
    if (!setjmp(way_out))
        descend(3, jump_out);
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    away.uc_link = &home;
    makecontext(&away, coroutine, 0);
    swapcontext(&home, &away);
    iflame_resume();
    swapcontext(&home, &away);
    leaf();
}

static void forks(void)
{
    iflame_pause();
    if (fork() == 0)
        descend(1, resume_here);
    else
        wait(NULL);
}

static volatile sig_atomic_t toggles;

UNHOOKED static void toggle(int signal)
{
    (void)signal;
    set_paused(toggles++ % 2 == 0);
}

static void toggled_by_signals(void)
{
    signal(SIGALRM, toggle);
    ualarm(100, 100);
    while (toggles < 4000)
        branch(3);
    signal(SIGALRM, SIG_IGN);
    iflame_resume();
}

static void snapshots(void)
{
    call_leaf(5);
    errno = EDOM;
    REQUIRE(iflame_snapshot("early.bin") == 0);
    REQUIRE(iflame_snapshot("missing/early.bin") == ENOENT && iflame_snapshot(NULL) == EINVAL);
    REQUIRE(iflame_snapshot("trace.bin") == EEXIST && iflame_snapshot(".") == EEXIST && errno == EDOM);
    call_leaf(7);
}

static void *work(void *name)
{
    if (strcmp(name, "by-prctl") == 0)
        prctl(PR_SET_NAME, name);
    else if (strcmp(name, "by-parent") != 0)
        pthread_setname_np(pthread_self(), name);
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    call_leaf(10);
    return NULL;
}

static void named_threads(void)
{
    static char *const names[] = {"worker-1", "worker-2", "by-prctl", "by-parent"};
    pthread_t threads[4];
    pthread_barrier_init(&turn, NULL, 5);
    for (int i = 0; i < 4; i++)
        threads[i] = start(work, names[i]);
    pthread_barrier_wait(&turn);
    pthread_setname_np(threads[3], names[3]);
    pthread_barrier_wait(&turn);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

/* Runs each argument as a command, with a thousand calls and a sleep after it. */
static void commanded(void)
{
    for (char **command = arguments; *command; command++) {
        REQUIRE(system(*command) == 0);
        call_leaf(1000);
        sleep_ms(20);
    }
}

int main(int argc, char **argv)
{
    OFFER(middle_of_a_stack);
    OFFER(times);
    OFFER(other_threads);
    OFFER(sleeper);
    OFFER(whole_window_asleep);
    OFFER(jumps);
    OFFER(forks);
    OFFER(toggled_by_signals);
    OFFER(snapshots);
    OFFER(named_threads);
    OFFER(commanded);
}
