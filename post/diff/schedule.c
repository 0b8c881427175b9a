#include "post/diff/schedule.h"

#include "post/support/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_TURNS = 3 };

struct start {
    uint64_t unix_ns;
    enum side side;
};

static int compare_starts(const void *left, const void *right)
{
    const struct start *first = left, *second = right;
    return compare_numbers(first->unix_ns, second->unix_ns);
}

static bool has_known_start(const struct run *run, const char *host)
{
    return run->start_unix_ns && run_merged_count(run) == 1 && run->host && strcmp(run->host, host) == 0;
}

enum schedule find_schedule(const struct diff *diff)
{
    const size_t *counts = diff->run_counts;
    if (counts[BEFORE] < LEAST_TURNS || counts[AFTER] < LEAST_TURNS || !diff->runs[0].timed_run->host)
        return SCHEDULE_OTHER;

    size_t count = diff_run_count(diff);
    SCOPED_FREE struct start *starts = allocate(count, sizeof(*starts));
    bool takes_turns = true, has_one_cpu = true;
    for (size_t i = 0; i < count; i++) {
        const struct run *run = diff->runs[i].timed_run;
        takes_turns &= has_known_start(run, diff->runs[0].timed_run->host);
        has_one_cpu &= run->cpu_count == 1;
        starts[i] = (struct start){run->start_unix_ns, i < counts[BEFORE] ? BEFORE : AFTER};
    }
    qsort(starts, count, sizeof(*starts), compare_starts);
    for (size_t i = 1; i < count; i++)
        takes_turns &= starts[i].side != starts[i - 1].side && starts[i].unix_ns != starts[i - 1].unix_ns;
    return !takes_turns ? SCHEDULE_OTHER : has_one_cpu ? SCHEDULE_TURNS_ON_ONE_CPU : SCHEDULE_TURNS;
}
