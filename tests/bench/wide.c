/* Makes a large profile: wide [PATHS [THREADS]]. It calls each path five times, and makes 200,000 on four
 * threads unless told otherwise. */
#include <pthread.h>
#include <stdlib.h>

enum { MOST_THREADS = 4, ROUNDS = 5, BRANCHES = 5, LEVELS = 9 };

static long paths_a_thread;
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
LEVEL(0) LEVEL(1) LEVEL(2) LEVEL(3) LEVEL(4) LEVEL(5) LEVEL(6) LEVEL(7) LEVEL(8)

static void (*const steps[LEVELS][BRANCHES])(struct walk *) = {
    ROW(0), ROW(1), ROW(2), ROW(3), ROW(4), ROW(5), ROW(6), ROW(7), ROW(8),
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
        descend(&(struct walk){.paths_left = paths_a_thread}, 0);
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
    int count = argc > 2 ? atoi(argv[2]) : MOST_THREADS;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    paths_a_thread = (argc > 1 ? atol(argv[1]) : 200000) / count;
    /* The tree is the lowest that holds a thread's share. */
    for (long nodes = 0; nodes < paths_a_thread; nodes = (nodes + 1) * BRANCHES)
        levels++;
    if (levels > LEVELS)
        return 2;
    void *(*const entries[MOST_THREADS])(void *) = {run_0, run_1, run_2, run_3};
    pthread_t threads[MOST_THREADS];
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, entries[i], NULL) != 0)
            return 1;
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
