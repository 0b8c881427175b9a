/* Calls whose order, number and length are known. */
#include "tests/runtime/programs/scenario.h"

#include <iflame.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <ucontext.h>

UNHOOKED static long now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

UNHOOKED static void spin_us(long microseconds)
{
    for (long until = now_ns() + microseconds * 1000; now_ns() < until;)
        continue;
}

static void many(void)
{
    for (long round = 0; round < argument(0); round++) {
        branch(6);
        call_leaf(100);
    }
    print_tallies();
}

static void wide(void)
{
    call_leaf(100000);
    branch(argument(0));
    print_tallies();
}

static void *work(void *unused)
{
    call_leaf(argument(1));
    return unused;
}

static void threads(void)
{
    static pthread_t started[1000];
    for (long i = 0; i < argument(0); i++)
        REQUIRE(!pthread_create(&started[i], NULL, work, NULL));
    for (long i = 0; i < argument(0); i++)
        REQUIRE(!pthread_join(started[i], NULL));
}

static void forking(void)
{
    call_leaf(10);
    if (fork() == 0) {
        call_leaf(1000);
        return;
    }
    wait(NULL);
    call_leaf(10);
}

static jmp_buf landing;

APART static void leap(void)
{
    leaf();
    longjmp(landing, 1);
}

APART static void approach(void)
{
    leap();
}

static void jumping(void)
{
    for (volatile int i = 0; i < 1000; i++)
        if (!setjmp(landing))
            approach();
}

APART static void descend(long levels)
{
    if (levels > 1)
        descend(levels - 1);
}

static void recursing(void)
{
    descend(100);
}

static void killed(void)
{
    call_leaf(1000);
    sleep_ms(5);
    leaf();
    raise(SIGKILL);
}

static void endless(void)
{
    call_leaf(100000);
    fclose(fopen("ready", "w"));
    while (access("ready", F_OK) == 0)
        branch(8);
}

APART static void nap(long milliseconds)
{
    sleep_ms(milliseconds);
}

/* Prints CLOCK_MONOTONIC from before and after the wait. */
static void waiting(void)
{
    long before = now_ns();
    iflame_mark("before");
    nap(50);
    char name[] = "after";
    iflame_mark(name);
    memset(name, 'x', sizeof name - 1);
    iflame_mark("before");
    printf("%ld %ld\n", before, now_ns());
}

static void endless_marks(void)
{
    iflame_mark(NULL);
    for (int i = 0; i < 10000; i++) {
        char name[16];
        snprintf(name, sizeof name, "mark %d", i);
        iflame_mark(name);
    }
}

static void pausing(void)
{
    call_leaf(10);
    iflame_pause();
    for (int i = 0; i < 30; i++) {
        nap(1);
        iflame_mark("unseen");
    }
    iflame_resume();
    call_leaf(10);
    iflame_pause();
    nap(20);
}

APART static void request(long usual_us, long slow_ms, int sleeps)
{
    if (sleeps && slow_ms)
        sleep_ms(slow_ms);
    else if (slow_ms || usual_us)
        spin_us(slow_ms ? slow_ms * 1000 : usual_us);
}

/* The arguments: how many calls, which one is slow, how long the others take, and whether it sleeps. */
static void planted(void)
{
    long calls = argument(0), slow = argument(1), usual_us = argument(2), sleeps = argument(3);
    for (long i = 1; i <= calls; i++)
        request(usual_us, i == slow ? 400 : 0, (int)sleeps);
}

APART static void leafy(long milliseconds)
{
    if (milliseconds)
        for (long until = now_ns() + milliseconds * 1000000; now_ns() < until;)
            call_leaf(100);
}

static void planted_with_callees(void)
{
    for (long i = 1; i <= 1000000; i++)
        leafy(i == 765432 ? 400 : 0);
}

/* Calls of forty lengths, in a mixed order. */
static void graded(void)
{
    for (long i = 1; i <= 40; i++)
        request(i * 7 % 41 * 100, 0, 0);
}

static ucontext_t home, away[2];

static void serve(int number)
{
    swapcontext(&away[number], &home);
    nap(number == 0 ? 300 : 1);
}

/* The first call begins first and ends last. */
static void fibers(void)
{
    static char stacks[2][256 << 10];
    for (volatile int i = 0; i < 2; i++) {
        getcontext(&away[i]);
        away[i].uc_stack = (stack_t){stacks[i], 0, sizeof stacks[i]};
        away[i].uc_link = &home;
        makecontext(&away[i], (void (*)(void))serve, 1, i);
        swapcontext(&home, &away[i]);
    }
    swapcontext(&home, &away[1]);
    swapcontext(&home, &away[0]);
}

static void labelled(void)
{
    iflame_label_set("kind", "short");
    nap(1);
    iflame_label_set("kind", "long");
    nap(1);
    nap(300);
    exit(0);
}

APART static void hang_if(int hangs)
{
    if (hangs && fclose(fopen("ready", "w")) == 0)
        sleep(600);
}

static void stuck(void)
{
    for (long i = 1; i <= 100000; i++)
        hang_if(i == 54321);
}

/* Every kind of event, after the ring has moved on. */
static void assorted(void)
{
    call_leaf(1000000);
    for (int i = 0; i < 2000; i++)
        request(0, i == 1900 ? 10 : 0, 1);
    waiting();
    iflame_label_set("kind", "short");
    pausing();
    exit(0);
}

int main(int argc, char **argv)
{
    OFFER(many);
    OFFER(wide);
    OFFER(threads);
    OFFER(forking);
    OFFER(jumping);
    OFFER(recursing);
    OFFER(killed);
    OFFER(endless);
    OFFER(waiting);
    OFFER(endless_marks);
    OFFER(pausing);
    OFFER(planted);
    OFFER(planted_with_callees);
    OFFER(graded);
    OFFER(labelled);
    OFFER(stuck);
    OFFER(fibers);
    OFFER(assorted);
    return 0;
}
