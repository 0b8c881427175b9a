#include "post/transform/starts.h"

#include "post/support/memory.h"
#include "post/support/text.h"

#include <string.h>

/* The longest that exec may take to begin the next trace. */
static const uint64_t exec_ns = 10000000000;

/* Two unknown names are alike: MPICH gives its jobs none. */
static bool names_agree(const char *a, const char *b)
{
    return strcmp(or_empty(a), or_empty(b)) == 0;
}

/* A process id comes again, above all in containers. Returns the latest run that had it before the one at
 * `index` began, or `index`. */
static size_t find_by_pid(const struct run *const *runs, size_t count, size_t index, uint32_t pid)
{
    size_t found = index;
    for (size_t i = 0; pid && i < count; i++)
        if (runs[i]->pid == pid && runs[i]->start_unix_ns < runs[index]->start_unix_ns &&
            names_agree(runs[i]->host, runs[index]->host) &&
            (found == index || runs[i]->start_unix_ns > runs[found]->start_unix_ns))
            found = i;
    return found;
}

/* Returns the run that began the one at `index`, or `index`. */
static size_t find_starter(const struct run *const *runs, size_t count, size_t index)
{
    const struct run *run = runs[index];
    size_t former = find_by_pid(runs, count, index, run->pid);
    if (former != index && runs[former]->ending == RUN_EXECUTED &&
        run->start_unix_ns - runs[former]->start_unix_ns <= runs[former]->duration_ns + exec_ns)
        return former;
    /* A daemon's parent may end before its child has begun a trace. */
    size_t parent = find_by_pid(runs, count, index, run->parent_pid);
    bool was_alive = run->start_unix_ns - runs[parent]->start_unix_ns <= runs[parent]->duration_ns;
    return run->forked || was_alive ? parent : index;
}

bool may_share_job(const struct run *a, const struct run *b)
{
    return a->has_rank && b->has_rank && a->rank_count == b->rank_count && names_agree(a->job, b->job);
}

/* Jobs may have one name or none, and their hosts' clocks may disagree. So the first process of each rank
 * is of the first job, the second of the second, and so on. */
static void join_ranks(const struct run *const *runs, size_t count, size_t *starters)
{
    SCOPED_FREE size_t *turns =
        allocate(count, sizeof(*turns)); /* from 1; 0 for a process that another began */
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; starters[i] == i && runs[i]->has_rank && j < count; j++)
            turns[i] += starters[j] == j && runs[j]->rank == runs[i]->rank &&
                        may_share_job(runs[i], runs[j]) &&
                        (runs[j]->start_unix_ns == runs[i]->start_unix_ns
                             ? j <= i
                             : runs[j]->start_unix_ns < runs[i]->start_unix_ns);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; turns[i] && j < count; j++)
            if (turns[j] == turns[i] && runs[j]->rank < runs[starters[i]]->rank &&
                may_share_job(runs[i], runs[j]))
                starters[i] = j;
}

size_t *find_start_leaders(const struct run *const *runs, size_t count)
{
    size_t *leaders = allocate(count, sizeof(*leaders));
    for (size_t i = 0; i < count; i++)
        leaders[i] = find_starter(runs, count, i);
    join_ranks(runs, count, leaders);
    for (size_t i = 0; i < count; i++)
        while (leaders[leaders[i]] != leaders[i])
            leaders[i] = leaders[leaders[i]];
    return leaders;
}

uint64_t count_starts(const struct run *runs)
{
    SCOPED_FREE const struct run **list = NULL;
    size_t count = 0, capacity = 0;
    for (const struct run *run = runs; run; run = run->next)
        APPEND_TO(list, count, capacity, run);
    SCOPED_FREE size_t *leaders = find_start_leaders(list, count);
    uint64_t starts = 0;
    for (size_t i = 0; i < count; i++)
        starts += leaders[i] == i ? run_repetitions(list[i]) : 0;
    return starts;
}
