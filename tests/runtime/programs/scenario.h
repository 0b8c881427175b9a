/* What the test programs share. The first argument names a scenario, and the rest are its own. */
#ifndef IFLAME_TESTS_SCENARIO_H
#define IFLAME_TESTS_SCENARIO_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define UNHOOKED __attribute__((no_instrument_function, unused))
#define APART __attribute__((noinline, unused))

#define REQUIRE(condition) ((condition) ? (void)0 : (perror(#condition), abort()))

static char **arguments;

/* For main, once for each scenario. */
#define OFFER(scenario)                                                                                      \
    if (argc > 1 && strcmp(argv[1], #scenario) == 0)                                                         \
    arguments = argv + 2, scenario()

/* A function's own count of its calls, safe against threads and signal handlers. */
#define COUNT(function) __atomic_fetch_add(&function##_calls, 1, __ATOMIC_RELAXED)
#define PRINT_TALLY(function) printf(#function " %ld\n", function##_calls)

static long leaf_calls;

APART static void leaf(void)
{
    COUNT(leaf);
}

UNHOOKED static void call_leaf(long times)
{
    while (times-- > 0)
        leaf();
}

UNHOOKED static long argument(int index)
{
    return strtol(arguments[index], NULL, 10);
}

UNHOOKED static void sleep_ms(long milliseconds)
{
    struct timespec time = {0, milliseconds * 1000 * 1000};
    while (nanosleep(&time, &time))
        continue;
}

static long left_calls, right_calls;
UNHOOKED static void branch(long levels);

APART static void left(long levels)
{
    COUNT(left);
    branch(levels);
}

APART static void right(long levels)
{
    COUNT(right);
    branch(levels);
}

/* Makes 2^(levels + 1) - 2 calls, each on a path of its own. */
static void branch(long levels)
{
    if (levels > 0) {
        left(levels - 1);
        right(levels - 1);
    }
}

UNHOOKED static void print_tallies(void)
{
    PRINT_TALLY(leaf);
    PRINT_TALLY(left);
    PRINT_TALLY(right);
}

#endif
