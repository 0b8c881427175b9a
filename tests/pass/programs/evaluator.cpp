/* A recursion that takes one of the named ways at random at each level, and fails now and then at the bottom.
 * Usage: evaluator throw|jump plain|labels WAY...
 * Prints how many zones called "zone" were begun, and how many of them a failure has left. */
#include <iflame.h>

#include <alloca.h>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <unistd.h>

#define APART __attribute__((noinline))
#define INLINE __attribute__((always_inline)) inline
#define UNCOUNTED __attribute__((no_instrument_function))

/* The first levels only go down, until the recursion is folded. The rest are run many times over. */
enum { FIRST_LEVELS = 300, LAST_LEVELS = 6, ROUNDS = 3000, MOST_WAYS = 16 };

using Way = void(int levels);
static Way evaluate, *chosen[MOST_WAYS];
static unsigned way_count, random_state = 1;
static bool jumps, has_labels;
static std::jmp_buf *landing;
static volatile long sum, begun, ended;

UNCOUNTED static unsigned below(unsigned limit)
{
    random_state = random_state * 1103515245 + 12345;
    return (random_state >> 16) % limit;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are statements
#define IN_ZONE(statements)                                                                                  \
    {                                                                                                        \
        IFLAME_ZONE("zone");                                                                                 \
        begun = begun + 1;                                                                                   \
        statements;                                                                                          \
        ended = ended + 1;                                                                                   \
    }

#define CATCHING(statements)                                                                                 \
    try {                                                                                                    \
        statements;                                                                                          \
    } catch (int) {                                                                                          \
        sum = sum + 1;                                                                                       \
    }

#define PROTECTED(statements)                                                                                \
    {                                                                                                        \
        std::jmp_buf here, *volatile outer = landing;                                                        \
        landing = &here;                                                                                     \
        if (!setjmp(here))                                                                                   \
            CATCHING(statements)                                                                             \
        landing = outer;                                                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

UNCOUNTED static void change_label()
{
    if (has_labels && below(8) == 0)
        iflame_label_set("key", below(2) ? "one" : "other");
}

UNCOUNTED INLINE static void once_more(int levels)
{
    if (levels < LAST_LEVELS)
        evaluate(levels);
}

APART static void protect(int levels){PROTECTED(evaluate(levels))}

APART static void around(int levels){IN_ZONE(evaluate(levels))}

APART static void before(int levels)
{
    IN_ZONE()
    evaluate(levels);
    IN_ZONE(*static_cast<volatile char *>(alloca(below(900) + 1)) = 0; once_more(levels))
}

INLINE static void inner(int levels){IN_ZONE() CATCHING(evaluate(levels)) IN_ZONE(once_more(levels))}

APART static void inlined(int levels){IN_ZONE(inner(levels))}

/* Its last call could be made a jump. */
APART static void last(int levels)
{
    iflame_zone_begin("last");
    protect(levels);
    iflame_zone_end();
}

struct Large {
    long words[9];
};

APART void take(Large large)
{
    iflame_zone_begin("taken");
    sum = large.words[sum & 1];
    iflame_zone_end();
    sum = sum + 1;
}

APART static void arguments(int levels)
{
    take({});
    IN_ZONE(take({}); CATCHING(evaluate(levels)))
}

/* Its stack pointer is lower than that of its caller's other callees. */
struct Wrapper {
    UNCOUNTED APART explicit Wrapper(int number)
    {
        char name[256];
        std::snprintf(name, sizeof name, "wrapped %d", number);
        iflame_zone_begin(name);
    }
    UNCOUNTED APART ~Wrapper()
    {
        iflame_zone_end();
    }
};

APART static void wrapped(int levels)
{
    Wrapper wrapper(1);
    evaluate(levels);
}

UNCOUNTED APART static void bare_wrapped(int levels)
{
    Wrapper wrapper(2);
    evaluate(levels);
}

UNCOUNTED APART static void bare_protect(int levels)
{
    IFLAME_ZONE("bare");
    PROTECTED(evaluate(levels))
    once_more(levels);
}

UNCOUNTED APART static void bare_catch(int levels)
{
    PROTECTED(evaluate(levels))
    once_more(levels);
}

static void run_rounds()
{
    for (int i = 0; i < ROUNDS; i++)
        IN_ZONE(protect(LAST_LEVELS - 1))
}

static void evaluate(int levels)
{
    if (levels == LAST_LEVELS) {
        run_rounds();
    } else if (levels > 0) {
        if (levels < LAST_LEVELS)
            change_label();
        chosen[below(way_count)](levels - 1);
    } else if (below(3) > 0) {
        sum = getpid();
    } else if (jumps) {
        std::longjmp(*landing, 1);
    } else {
        throw 1;
    }
    sum = sum + 1;
}

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape): all are caught
{
    static const struct {
        const char *name;
        Way *way;
    } ways[] = {{"evaluate", evaluate},
                {"protect", protect},
                {"around", around},
                {"before", before},
                {"inlined", inlined},
                {"last", last},
                {"arguments", arguments},
                {"wrapped", wrapped},
                {"bare_wrapped", bare_wrapped},
                {"bare_protect", bare_protect},
                {"bare_catch", bare_catch}};
    jumps = std::strcmp(argv[1], "jump") == 0;
    has_labels = std::strcmp(argv[2], "labels") == 0;
    for (int i = 3; i < argc; i++)
        for (const auto &[name, way] : ways)
            if (std::strcmp(argv[i], name) == 0)
                chosen[way_count++] = way;
    evaluate(FIRST_LEVELS);
    std::printf("%ld %ld\n", begun, begun - ended);
}
