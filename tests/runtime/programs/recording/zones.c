/* Zones, used well and badly. */
#include "tests/runtime/programs/busy.h"

#include <iflame.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <ucontext.h>

static volatile long sink;

APART static void nested(void)
{
    for (int i = 0; i < 1000; i++) {
        IFLAME_ZONE("outer");
        leaf();
        IFLAME_ZONE("inner");
        if (i % 2)
            continue;
        char name[16];
        snprintf(name, sizeof name, "built %d", i % 4);
        iflame_zone_begin(name);
        name[0] = 0;
        leaf();
        iflame_zone_end();
    }
    leaf();
}

APART static void descend(long levels)
{
    IFLAME_ZONE("level");
    iflame_zone_begin("by hand");
    if (levels > 1)
        descend(levels - 1);
    iflame_zone_end();
}

APART static void recursion(void)
{
    descend(argument(0));
    leaf();
}

static jmp_buf landing;

APART static void jumper(void)
{
    IFLAME_ZONE("left");
    longjmp(landing, 1);
}

APART static void jumps(void)
{
    IFLAME_ZONE("kept");
    if (!setjmp(landing)) {
        iflame_zone_begin("skipped");
        jumper();
    }
    leaf();
}

UNHOOKED APART static void *without_hooks(void *unused)
{
    IFLAME_ZONE("one");
    IFLAME_ZONE("two");
    leaf();
    return unused;
}

APART static void unhooked(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, without_hooks, NULL) == 0 && pthread_join(thread, NULL) == 0);
    without_hooks(NULL);
    leaf();
}

static ucontext_t home, away;

UNHOOKED static void coroutine(void)
{
    IFLAME_ZONE("away");
    leaf();
    swapcontext(&away, &home);
    leaf();
}

APART static void fiber(void)
{
    static char stack[1 << 16];
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    away.uc_link = &home;
    makecontext(&away, coroutine, 0);
    for (int i = 0; i < 2; i++) {
        IFLAME_ZONE("home");
        swapcontext(&home, &away);
    }
    leaf();
}

APART static void forking(void)
{
    IFLAME_ZONE("both");
    pid_t child = fork();
    IFLAME_ZONE(child ? "parent" : "child");
    leaf();
    REQUIRE(!child || waitpid(child, NULL, 0) == child);
}

APART static void pausing(void)
{
    iflame_pause();
    iflame_zone_begin("unseen");
    iflame_zone_end();
    IFLAME_ZONE("begun while paused");
    iflame_resume();
    leaf();
}

APART static void busy(void)
{
    {
        IFLAME_ZONE("work");
        KEEP_BUSY
        for (int i = 0; i < 100000; i++)
            sink++;
    }
    IFLAME_ZONE("rest");
    sleep_ms(50);
}

APART static void leaves_one_open(void)
{
    iflame_zone_begin("open");
}

APART static void ends_none(void)
{
    iflame_zone_end();
    leaf();
}

APART static void unbalanced(void)
{
    iflame_zone_end();
    IFLAME_ZONE("good");
    leaves_one_open();
    ends_none();
    {
        IFLAME_ZONE(NULL);
        iflame_zone_begin("open");
    }
    leaf();
}

APART static void endless_names(void)
{
    char name[400];
    memset(name, 'x', sizeof name - 1);
    name[sizeof name - 1] = 0;
    for (int i = 0; i < 10000; i++) {
        IFLAME_ZONE(name);
        snprintf(name, sizeof name, "%d", i);
        leaf();
    }
}

APART static void never_ends(void)
{
    for (int i = 0; i < 200000; i++) {
        iflame_zone_begin("again");
        leaf();
    }
}

int main(int argc, char **argv)
{
    OFFER(nested);
    OFFER(recursion);
    OFFER(jumps);
    OFFER(unhooked);
    OFFER(fiber);
    OFFER(forking);
    OFFER(pausing);
    OFFER(busy);
    OFFER(unbalanced);
    OFFER(endless_names);
    OFFER(never_ends);
    return 0;
}
