/* Recursions that are deep enough to be folded, and end the process at a known depth: deep_jumps SCENARIO
 * JUMPS SIGNAL. Before that, JUMPS jumps each leave DEPTH calls of every recursive function. With 0 for the
 * signal, the end is a call of exit. */
#include "tests/runtime/programs/scenario.h"

#include <iflame.h>
#include <setjmp.h>
#include <signal.h>

enum { DEPTH = 300 };

static jmp_buf way_out;
static long jumps_left;

#define END() (argument(1) ? (void)raise((int)argument(1)) : exit(0))

APART static void stuck(void)
{
    END();
    leaf();
}

static void pong(int depth, void (*last)(void));

APART static void ping(int depth, void (*last)(void))
{
    pong(depth, last);
    leaf();
}

APART static void pong(int depth, void (*last)(void))
{
    if (depth > 1)
        ping(depth - 1, last);
    else if (jumps_left-- > 0)
        longjmp(way_out, 1);
    else if (last)
        last();
    else
        END();
    leaf();
}

APART static void descend(void (*last)(void))
{
    jumps_left = argument(0);
    setjmp(way_out);
    ping(DEPTH, last);
    leaf();
}

static void in_recursion(void)
{
    descend(NULL);
}

static void under_recursion(void)
{
    descend(stuck);
}

static void after_recursion(void)
{
    for (volatile long i = jumps_left = argument(0); i > 0; i--)
        if (!setjmp(way_out))
            ping(DEPTH, NULL);
    END();
}

/* The jumps come from the bottom to half way down. */
APART static void dive(int depth)
{
    if (depth == DEPTH + 1)
        setjmp(way_out);
    if (depth == DEPTH + 1 && jumps_left-- <= 0)
        END();
    depth > 1 ? dive(depth - 1) : longjmp(way_out, 1);
    leaf();
}

static void within_recursion(void)
{
    jumps_left = argument(0);
    dive(2 * DEPTH);
}

APART static void flee(void)
{
    longjmp(way_out, 1);
}

static void back(int depth);

/* One jump, from beside the last frame that is not folded. */
APART static void forth(int depth)
{
    depth > 0 ? back(depth) : flee();
    if (depth == 2)
        END();
}

APART static void back(int depth)
{
    if (depth > 1 || !setjmp(way_out))
        forth(depth - 1);
    leaf();
}

static void beside_recursion(void)
{
    forth(DEPTH);
}

APART static void fall(int depth)
{
    if (depth > 1)
        fall(depth - 1);
    else if (jumps_left-- > 0)
        longjmp(way_out, 1);
    else
        iflame_snapshot("earlier.bin");
    leaf();
}

static void snapshot(void)
{
    jumps_left = argument(0);
    setjmp(way_out);
    fall(DEPTH);
    exit(0);
}

static long steps_left;
static unsigned long seed = 1;
static volatile int sink;
static void detour(int depth);

/* It never jumps, and finds new folds as it goes. */
APART static void wander(int depth)
{
    if (--steps_left == 0)
        END();
    if (depth > 0) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        (seed >> 33) % 8 ? wander(depth - 1) : detour(depth - 1);
    }
    sink++;
}

APART static void detour(int depth)
{
    wander(depth);
    sink++;
}

static void wandering(void)
{
    for (steps_left = argument(0);;)
        wander(500);
}

int main(int argc, char **argv)
{
    OFFER(in_recursion);
    OFFER(under_recursion);
    OFFER(after_recursion);
    OFFER(within_recursion);
    OFFER(beside_recursion);
    OFFER(snapshot);
    OFFER(wandering);
    return 1;
}
