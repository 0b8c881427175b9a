/* A state machine whose states end in tail calls, which -O2 runs in constant stack: tail_loops STEPS STATE...
 * Each step goes to one of the named states, at random. It prints the calls and zones that it has made while
 * recording, and fails if the stack or its memory has grown with the steps. */
/* NOLINTBEGIN(misc-no-recursion) */
#include <iflame.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define APART __attribute__((noinline))
#define UNCOUNTED __attribute__((no_instrument_function))

enum { MOST_STATES = 16, MOST_STACK = 128 << 10, MOST_GROWTH_KIB = 4096 };

typedef int state(long left);

static state *chosen[MOST_STATES];
static int chosen_count, is_paused;
static long steps, leaves, zones;
static uintptr_t lowest = UINTPTR_MAX;
static uint64_t seed;
static volatile long sum;

UNCOUNTED APART static int below(int limit)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    lowest = here < lowest ? here : lowest;
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (int)(seed >> 33) % limit;
}

APART static void leaf(void)
{
    leaves += !is_paused;
    sum++;
}

static inline __attribute__((always_inline)) void with_zone(void)
{
    IFLAME_ZONE("zone");
    zones += !is_paused;
    leaf();
}

UNCOUNTED static inline __attribute__((always_inline)) void relabel(void)
{
    static const char *const values[] = {"a", "b", "c"};
    iflame_label_set("key", values[below(3)]);
}

APART static void relabel_apart(void)
{
    relabel();
    sum++;
}

#define ANY chosen[below(chosen_count)]
#define PAIR iflame_zone_begin("zone"), zones += !is_paused, leaf(), iflame_zone_end()
#define TOGGLE (is_paused = !is_paused) ? iflame_pause() : iflame_resume()

#define STATE(name, next, ...)                                                                               \
    APART static int name##_state(long left)                                                                 \
    {                                                                                                        \
        steps += !is_paused;                                                                                 \
        __VA_ARGS__;                                                                                         \
        return left ? next(left - 1) : 0;                                                                    \
    }

/* A state that goes on by way of a function that is not counted. */
#define BARE_STATE(name, ...)                                                                                \
    UNCOUNTED APART static int name##_dispatch(long left)                                                    \
    {                                                                                                        \
        __VA_ARGS__;                                                                                         \
        return ANY(left);                                                                                    \
    }                                                                                                        \
    STATE(name, name##_dispatch, sum++)

STATE(plain, ANY, leaf())
STATE(named, plain_state, sum++)
STATE(label, ANY, relabel())
STATE(rare_label, ANY, if (!below(500)) relabel())
STATE(helper, ANY, relabel_apart())
STATE(scope, ANY, {
    IFLAME_ZONE("zone");
    zones += !is_paused;
    leaf();
})
STATE(pair, ANY, PAIR)
STATE(inlined, ANY, with_zone())
STATE(label_in_zone, ANY, {
    IFLAME_ZONE("zone");
    zones += !is_paused;
    relabel();
})
STATE(buffer, ANY, char value[] = "a"; value[0] += below(2); iflame_label_set("key", value))
STATE(pause, ANY, TOGGLE)
BARE_STATE(dispatched, sum++)
BARE_STATE(bare_label, relabel())
BARE_STATE(bare_inlined, with_zone())
BARE_STATE(bare_zone, iflame_zone_begin("zone"), zones += !is_paused, iflame_zone_end())
BARE_STATE(bare_pause, TOGGLE)

#define ROW(name)                                                                                            \
    {                                                                                                        \
#name, name##_state                                                                                  \
    }
static const struct {
    const char *name;
    state *run;
} states[] = {ROW(plain),      ROW(named),         ROW(dispatched),   ROW(label),
              ROW(rare_label), ROW(helper),        ROW(scope),        ROW(pair),
              ROW(inlined),    ROW(label_in_zone), ROW(buffer),       ROW(pause),
              ROW(bare_pause), ROW(bare_label),    ROW(bare_inlined), ROW(bare_zone)};

UNCOUNTED static long resident_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++)
        for (size_t j = 0; j < sizeof states / sizeof *states; j++)
            if (strcmp(argv[i], states[j].name) == 0)
                chosen[chosen_count++] = states[j].run;
    long before = resident_kib();
    {
        IFLAME_ZONE("all");
        chosen[0](strtol(argv[1], NULL, 10));
        iflame_resume();
    }
    printf("%ld %ld %ld\n", steps, leaves, zones);
    uintptr_t used = (uintptr_t)__builtin_frame_address(0) - lowest;
    long growth = resident_kib() - before;
    if (used <= MOST_STACK && growth <= MOST_GROWTH_KIB)
        return 0;
    fprintf(stderr, "%lu bytes of stack, and %ld KiB of memory\n", (unsigned long)used, growth);
    return 1;
}
/* NOLINTEND(misc-no-recursion) */
