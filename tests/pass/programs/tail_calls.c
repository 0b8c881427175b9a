/* Recursions of a million levels that -O2 runs in constant stack: tail_calls [paused]. */
#include <iflame.h>
#include <stdio.h>

#define APART __attribute__((noinline))

static volatile long levels = 1000000;

APART static long bottom(long value)
{
    return value + levels * 0;
}

APART static long walk(long left, long sum)
{
    return left ? walk(left - 1, sum + 2) : bottom(sum);
}

/* No tail call as it is written, but gcc makes it a loop. */
APART static long length(long left)
{
    return left ? levels * 0 + 1 + length(left - 1) : 0;
}

APART static int is_odd(long number);

APART static int is_even(long number)
{
    return number ? is_odd(number - 1) : 1;
}

static int is_odd(long number)
{
    return number ? is_even(number - 1) : 0;
}

static long (*volatile next_step)(long);

static inline long dispatch(long left)
{
    return next_step(left);
}

APART static long step(long left)
{
    return left ? dispatch(left - 1) : 7;
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        iflame_pause();
    next_step = step;
    long results[] = {walk(levels, 0), length(levels), is_even(levels), step(levels)};
    iflame_resume();
    printf("%ld %ld %ld %ld\n", results[0], results[1], results[2], bottom(results[3]));
    return 0;
}
