/* Calls that end without coming back to the runtime, many times over, where one block serves many paths.
 * Usage: departures truncated|folded|paused tail|jump|throw [zone [helper]]
 * Prints by how many KiB the process has grown after its first rounds. */
#include <iflame.h>

#include <csetjmp>
#include <cstdio>
#include <string_view>
#include <sys/resource.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { ROUNDS = 20000, LEVELS = 400, WIDTH = 12 };

static std::string_view way;
static bool has_zone, has_helper;
static std::jmp_buf landing;
static volatile long sum;

static long resident_kib()
{
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

APART static void descend(int levels);

APART static void fail()
{
    if (way == "jump")
        std::longjmp(landing, 1);
    throw 1;
}

/* It is a part of the recursion, and with no levels left it leaves in the chosen way. */
APART static int depart(int levels)
{
    if (has_zone && levels == 0) {
        IFLAME_ZONE("before leaving");
    }
    if (levels > 0)
        descend(levels - 1);
    else if (has_helper)
        fail();
    else if (way == "jump")
        std::longjmp(landing, 1);
    else if (way == "throw")
        throw 1;
    return getpid();
}

APART static void descend(int levels)
{
    if (levels > 0) {
        sum = sum + depart(levels);
        return;
    }
    static long before;
    for (volatile int round = 0; round < ROUNDS; round = round + 1) {
        if (round == ROUNDS / 10)
            before = resident_kib();
        try {
            if (!setjmp(landing))
                sum = sum + depart(0);
        } catch (int) {
            sum = sum + 1;
        }
    }
    std::printf("%ld\n", resident_kib() - before);
}

/* Has 2 to the power of `Level` paths, and no recursion. The last of them leads to `descend`. */
template <int Level, bool IsSecond> APART static void spread(bool is_last)
{
    if constexpr (Level > 0) {
        spread<Level - 1, false>(false);
        spread<Level - 1, true>(is_last);
    } else if (is_last) {
        descend(0);
    }
    sum = sum + IsSecond;
}

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape): all are caught
{
    std::string_view place = argv[1];
    way = argv[2];
    has_zone = argc > 3;
    has_helper = argc > 4;
    if (place == "paused")
        iflame_pause();
    if (place == "truncated")
        spread<WIDTH, true>(true);
    else
        descend(LEVELS);
    return 0;
}
