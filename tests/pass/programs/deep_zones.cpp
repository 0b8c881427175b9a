/* At the bottom of a folded recursion, a call of `parse` that has had a zone makes another, which throws. The
 * first must still be seen to return, or the zone around it would not end. */
#include <iflame.h>

#define APART __attribute__((noinline))

static volatile int sum, levels = 300;
static volatile bool fails;

APART static void parse();

APART static void attempt()
{
    try {
        parse();
    } catch (int) {
        fails = false;
    }
    sum = sum + 1;
}

APART static void nest(bool has_rounds)
{
    for (int i = 0; has_rounds && i < 100; i++) {
        iflame_zone_begin("round");
        nest(false);
        iflame_zone_end();
    }
    if (!has_rounds)
        attempt();
    sum = sum + 1;
}

static void parse()
{
    if (fails)
        throw 1;
    {
        IFLAME_ZONE("own");
    }
    fails = levels == 0;
    levels = levels - !fails;
    nest(!fails && levels == 0);
    sum = sum + 1;
}

int main() // NOLINT(bugprone-exception-escape): all are caught
{
    parse();
}
