/* Usage: openmp regions|tasks COUNT STEPS. Runs that many regions or tasks, in each of which a thread takes
 * that many steps of work. */
#include <stdlib.h>
#include <string.h>

/* Each step waits for the one before, so the loop's speed does not depend on its place in memory. */
static void work(long steps)
{
    unsigned long state = 1;
    for (long step = 0; step < steps; step++)
        state = state * state + 1;
    __asm__ volatile("" : : "r"(state));
}

static void run_regions(long count, long steps)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel
        work(steps);
    }
}

static void run_tasks(long count, long steps)
{
#pragma omp parallel for
    for (long i = 0; i < count; i++) {
#pragma omp task
        work(steps);
    }
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    (strcmp(argv[1], "tasks") == 0 ? run_tasks : run_regions)(strtol(argv[2], NULL, 10),
                                                              strtol(argv[3], NULL, 10));
    return 0;
}
