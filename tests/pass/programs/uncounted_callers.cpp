/* Within a folded recursion, functions that are not counted make a call that ends in tail calls, and then go
 * on to call a leaf: uncounted_callers WAY... Each level is one of the named ways, at random. It prints each
 * leaf with the caller that it should have, and its calls. */
/* NOLINTBEGIN(misc-no-recursion) */
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <iflame.h>

#define APART __attribute__((noinline))
#define UNCOUNTED __attribute__((no_instrument_function))

enum { MOST_WAYS = 8, DEPTH = 600, ROUNDS_AT = 20, ROUNDS = 100 };

using Way = void(int depth);

static Way *chosen[MOST_WAYS];
static int chosen_count, catchers;
static uint64_t seed;
static volatile long sum, zone_leaves, plain_leaves;

UNCOUNTED APART static Way *pick(int depth);

extern "C" {
APART static void in_zone()
{
    zone_leaves = zone_leaves + 1;
}

APART static void in_plain()
{
    plain_leaves = plain_leaves + 1;
}

APART static void tail(int depth)
{
    pick(depth)(depth - 1);
}

APART static void zone_then_tail(int depth)
{
    {
        IFLAME_ZONE("earlier");
    }
    pick(depth)(depth - 1);
}

UNCOUNTED APART static void bare(int depth)
{
    tail(depth);
    in_plain();
    sum = 0;
}

APART static void plain(int depth)
{
    bare(depth);
    sum = 0;
}

UNCOUNTED APART static void bare_zone(int depth)
{
    IFLAME_ZONE("zone");
    pick(depth)(depth - 1);
    in_zone();
}

UNCOUNTED APART static void begin_zone()
{
    char name[200];
    std::snprintf(name, sizeof name, "%s", "zone");
    iflame_zone_begin(name);
}

UNCOUNTED APART static void bare_wrapped(int depth)
{
    begin_zone();
    pick(depth)(depth - 1);
    in_zone();
    iflame_zone_end();
}

UNCOUNTED APART static void bare_catch(int depth)
{
    IFLAME_ZONE("zone");
    catchers++;
    try {
        pick(depth)(depth - 1);
    } catch (int) {
        sum = 0;
    }
    catchers--;
    in_zone();
}

APART static void rounds(int depth)
{
    for (int i = 0; i < ROUNDS; i++)
        pick(depth - 1)(depth - 2);
    sum = 0;
}

/* It is too brief to be timed, so it does not come to the runtime. */
APART static void bottom(int)
{
    sum = 0;
}

APART static void fail(int)
{
    throw 1;
}
}

static Way *pick(int depth)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    if (depth == 0)
        return catchers ? fail : bottom;
    return depth == ROUNDS_AT ? rounds : chosen[(seed >> 33) % chosen_count];
}

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape): all are caught
{
    static const struct {
        const char *name;
        Way *way;
    } ways[] = {{"tail", tail},           {"zone_then_tail", zone_then_tail}, {"plain", plain},
                {"bare_zone", bare_zone}, {"bare_wrapped", bare_wrapped},     {"bare_catch", bare_catch}};
    for (int i = 1; i < argc; i++)
        for (const auto &way : ways)
            if (std::strcmp(argv[i], way.name) == 0)
                chosen[chosen_count++] = way.way;
    tail(DEPTH);
    if (plain_leaves)
        std::printf("in_plain;plain %ld\n", plain_leaves);
    if (zone_leaves)
        std::printf("in_zone;zone %ld\n", zone_leaves);
}
/* NOLINTEND(misc-no-recursion) */
