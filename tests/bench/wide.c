/* Makes a large profile on four threads: wide [PATHS]. It calls each path five times, and makes 200,000
 * unless told otherwise. */
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4, ROUNDS = 5, BRANCHES = 5, LEVELS = 8 };

static long paths = 200000;
static int levels;

/* A thread walks the first `paths_left` nodes of a full tree, in which each child is another function. */
struct walk {
    long paths_left;
    volatile unsigned sum;
};

static inline __attribute__((always_inline, no_instrument_function)) void descend(struct walk *walk,
                                                                                  int level);

#define STEP(level, branch)                                                                                  \
    static void step_##level##_##branch(struct walk *walk)                                                   \
    {                                                                                                        \
        descend(walk, (level) + 1);                                                                          \
    }
#define LEVEL(level) STEP(level, 0) STEP(level, 1) STEP(level, 2) STEP(level, 3) STEP(level, 4)
#define ROW(level)                                                                                           \
    {                                                                                                        \
        step_##level##_0, step_##level##_1, step_##level##_2, step_##level##_3, step_##level##_4             \
    }

// clang-format off
LEVEL(0) LEVEL(1) LEVEL(2) LEVEL(3) LEVEL(4) LEVEL(5) LEVEL(6) LEVEL(7)

static void (*const steps[LEVELS][BRANCHES])(struct walk *) = {
    ROW(0), ROW(1), ROW(2), ROW(3), ROW(4), ROW(5), ROW(6), ROW(7),
};
// clang-format on

static inline void descend(struct walk *walk, int level)
{
    for (unsigned i = 0; i < 100; i++)
        walk->sum += i;
    for (int branch = 0; level < levels && branch < BRANCHES && walk->paths_left > 0; branch++) {
        walk->paths_left--;
        steps[level][branch](walk);
    }
}

static void walk_paths(void)
{
    for (int round = 0; round < ROUNDS; round++)
        descend(&(struct walk){.paths_left = paths / THREADS}, 0);
}

/* Each thread has an entry of its own, or their paths would merge. */
#define ENTRY(number)                                                                                        \
    static void *run_##number(void *unused)                                                                  \
    {                                                                                                        \
        walk_paths();                                                                                        \
        return unused;                                                                                       \
    }

ENTRY(0)
ENTRY(1)
ENTRY(2)
ENTRY(3)

int main(int argc, char **argv)
{
    if (argc > 1)
        paths = atol(argv[1]);
    /* The tree is the lowest that holds a thread's share. */
    for (long nodes = 0; nodes < paths / THREADS; nodes = (nodes + 1) * BRANCHES)
        levels++;
    if (levels > LEVELS)
        return 2;
    void *(*const entries[THREADS])(void *) = {run_0, run_1, run_2, run_3};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, entries[i], NULL) != 0)
            return 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
