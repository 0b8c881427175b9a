/* Phases with more paths than any budget holds, each followed by a small one. */
#include "tests/runtime/programs/busy.h"

#include <iflame.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>

enum { THREADS = 24 };

static _Thread_local uint64_t seed = 1;
static _Thread_local void (*errand)(void);
static _Thread_local jmp_buf way_out;
static long walk_calls, at_the_bottom_calls;

UNHOOKED static unsigned pick(unsigned choices)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(seed >> 33) % choices;
}

APART static void spin(void)
{
    for (volatile int i = 0; i < 20000; i++)
        continue;
}

APART static void nap(void)
{
    sleep_ms(1);
}

APART static void flee(void)
{
    longjmp(way_out, 1);
}

APART static void at_the_bottom(void)
{
    COUNT(at_the_bottom);
    errand();
    leaf();
}

/* Three functions, each of which calls one of the next three. */
#define STEP(name, next)                                                                                     \
    APART static void name(void)                                                                             \
    {                                                                                                        \
        unsigned choice = pick(3);                                                                           \
        choice == 0 ? next##_a() : choice == 1 ? next##_b() : next##_c();                                    \
        leaf();                                                                                              \
    }
#define LAYER(name, next) STEP(name##_a, next) STEP(name##_b, next) STEP(name##_c, next)
#define LAYERS(name, next)                                                                                   \
    LAYER(name##4, next)                                                                                     \
    LAYER(name##3, name##4) LAYER(name##2, name##3) LAYER(name##1, name##2) LAYER(name, name##1)
#define bottom_a at_the_bottom
#define bottom_b at_the_bottom
#define bottom_c at_the_bottom

LAYERS(low, bottom) /* NOLINT(bugprone-branch-clone) */
LAYERS(middle, low)
LAYERS(high, middle)

APART static void walk(void (*task)(void))
{
    COUNT(walk);
    errand = task;
    if (!setjmp(way_out))
        high_a();
}

APART static void hot_spot(void)
{
    KEEP_BUSY
    for (volatile int i = 0; i < 200000; i++)
        continue;
}

APART static void back_end(void)
{
    leaf();
    hot_spot();
    leaf();
}

static void *wander(void *unused)
{
    for (long i = 0; i < argument(0); i++)
        walk(leaf);
    return unused;
}

/* No function calls itself. */
static void wide(void)
{
    wander(NULL);
    KEEP_BUSY
    for (int i = 0; i < 100; i++)
        walk(spin);
    for (int i = 0; i < 100; i++) {
        walk(nap);
        walk(flee);
    }
    iflame_label_set("phase", "last");
    back_end();
}

static void *wander_and_finish(void *is_last)
{
    wander(NULL);
    if (is_last)
        back_end();
    return NULL;
}

static void threads(void)
{
    pthread_t all[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!pthread_create(&all[i], NULL, wander_and_finish, i == THREADS - 1 ? all : NULL));
    for (int i = 0; i < THREADS; i++)
        pthread_join(all[i], NULL);
}

/* Its last call is of a function that has a path elsewhere, and so gets none at the top level. */
UNHOOKED static void *call_from_outside(void *unused)
{
    if (argument(1))
        iflame_label_set("phase", "first");
    back_end();
    wander(NULL);
    hot_spot();
    return unused;
}

static void top_level(void)
{
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, call_from_outside, NULL));
    pthread_join(thread, NULL);
}

static void recursive(void)
{
    branch(argument(0));
    back_end();
}

static void descend(long levels);

/* Only the first call that a fold passes over takes long, after that fold. */
APART static void linger(long levels)
{
    descend(levels - 1);
    if (levels == 1)
        KEEP_BUSY
    for (volatile int i = 0; i < 200000; i++)
        continue;
}

APART static void descend(long levels)
{
    if (levels > 0)
        linger(levels);
    leaf();
}

static void passed_over(void)
{
    descend(64);
}

static int last_signal;

APART static void stuck(void)
{
    raise(last_signal);
    leaf();
}

APART static void token(void)
{
    if (pick(40) == 0)
        last_signal ? stuck() : flee();
    leaf();
}

static void nest(long levels);

/* A recursive-descent parser that jumps out on an error. */
#define RULE(name)                                                                                           \
    APART static void name(long levels)                                                                      \
    {                                                                                                        \
        nest(levels - 1);                                                                                    \
        nest(levels - 1);                                                                                    \
        leaf();                                                                                              \
    }
RULE(list)
RULE(pair)
RULE(call)

APART static void nest(long levels)
{
    static void (*const rules[])(long) = {list, pair, call};
    levels > 0 ? rules[pick(3)](levels) : token();
    leaf();
}

static void parser(void)
{
    for (volatile int i = 0; i < 3000; i++)
        if (!setjmp(way_out))
            nest(12);
    last_signal = (int)argument(0);
    nest(12);
}

int main(int argc, char **argv)
{
    OFFER(wide);
    OFFER(threads);
    OFFER(top_level);
    OFFER(recursive);
    OFFER(passed_over);
    OFFER(parser);
    print_tallies();
    PRINT_TALLY(walk);
    PRINT_TALLY(at_the_bottom);
    return 0;
}
