/* Calls the same functions from several lines, with different counts and costs. For each line it prints the
 * callee's box, the count, and the time that it has measured there, or 0. */
#include "sites.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define CALLED __attribute__((noinline))
#define INLINED __attribute__((always_inline)) inline
#define UNCOUNTED __attribute__((no_instrument_function))

enum { READ, WRITE };

UNCOUNTED static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

#define CHECK(name, count, is_timed, call)                                                                   \
    do {                                                                                                     \
        long long start = now();                                                                             \
        for (volatile int i = 0; i < (count); i = i + 1)                                                     \
            (void)(call);                                                                                    \
        printf("%s (sites.c:%d)\t%d\t%lld\n", name, __LINE__, count, (is_timed) ? now() - start : 0);        \
    } while (0)

static CALLED void reads(int rounds)
{
    SPIN(rounds);
}

static CALLED void writes(int rounds)
{
    SPIN(rounds + 1);
}

static CALLED void run(int mode, int rounds)
{
    if (mode == READ)
        reads(rounds);
    else
        writes(rounds);
    sink = 0;
}

static INLINED void inlined(int rounds)
{
    SPIN(rounds);
}

static INLINED void brief(void)
{
    sink = sink / divisor / divisor / divisor + 1000000007;
}

static CALLED void tiny(int rounds)
{
    SPIN(rounds);
    brief();
}

static CALLED void first(int rounds)
{
    SPIN(rounds + 2);
}

static CALLED void second(int rounds)
{
    SPIN(rounds + 3);
}

static CALLED int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* NOLINTBEGIN(bugprone-branch-clone): two lines make the same call */
static CALLED void descend(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth % 2)
        descend(depth - 1); /* odd */
    else if (depth > 0)
        descend(depth - 1); /* even */
    sink = 0;
}
/* NOLINTEND(bugprone-branch-clone) */

#define TWICE(rounds) (elsewhere(rounds), elsewhere(rounds))

static void (*volatile pointers[])(int) = {first, second};
static volatile int reading = READ, writing = WRITE, million = 1000000;

static CALLED void direct(void)
{
    CHECK("run", 7, 1, run(reading, million));
    CHECK("run", 2, 1, run(writing, 12 * million));
    CHECK("inlined", 9, 1, inlined(million));
    CHECK("inlined", 1, 1, inlined(20 * million));
    CHECK("elsewhere", 3, 1, elsewhere(5 * million));
    CHECK("usleep", 2, 1, usleep(40000));
    CHECK("usleep", 5, 1, usleep(5000));
    printf("elsewhere (sites.c:%d)\t2\t0\n", (TWICE(million), __LINE__));
}

static CALLED void indirect(void)
{
    int numbers[] = {2, 1};
    CHECK("first", 4, 1, pointers[0](2 * million));
    CHECK("first", 1, 1, pointers[0](20 * million));
    CHECK("second", 3, 0, pointers[1](3 * million));
    CHECK("second", 100000, 0, pointers[1](1));
    CHECK("qsort", 1, 0, qsort(numbers, 2, sizeof(*numbers), compare));
}

/* Too short and too many to be timed, so that samples must tell them apart. */
static CALLED void frequent(int scale)
{
    CHECK("tiny", 1000 * scale, 2, tiny(30));
    CHECK("tiny", 200 * scale, 2, tiny(400));
    CHECK("brief", 4000 * scale, 0, brief());
    CHECK("brief", 1000 * scale, 0, brief());
}

int main(int argc, char **argv)
{
    usleep(100); /* a first call may wait for its code to be read */
    direct();
    indirect();
    frequent(argc > 1 ? atoi(argv[1]) : 1); /* NOLINT(cert-err34-c) */
    descend(1001);
    return 0;
}
