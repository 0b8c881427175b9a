/* The spread says how each function's figures differ from one process to the next, for --by-process. It is
 * added up while the processes are read, so it needs none of their trees afterwards. It owns their names. */
#ifndef IFLAME_POST_MODEL_SPREAD_H
#define IFLAME_POST_MODEL_SPREAD_H

#include "post/model/paths/frame.h"
#include "post/model/run.h"

enum spread_scope {
    SPREAD_SELF,
    SPREAD_TOTAL,
    /* Of METRIC_SELF_NS alone: self time with that of uninstrumented callees, but without what was spent in
     * MPI or OpenMP, or waiting for them. The root frame has the sum. */
    SPREAD_WORK,
    SPREAD_PART_COUNT
};

/* A process that never met the function counts, with 0. */
struct value_range {
    uint64_t least, greatest;
    double mean;
    const char *least_in, *greatest_in; /* the first process with that value */
};

static inline double range_excess(const struct value_range *range)
{
    return (double)range->greatest - range->mean;
}

/* Ranks or threads that do the same work differ by less than this, as a rule, unless they do very little. */
#define LEAST_NOTABLE_RATIO 1.1
enum { LEAST_COMPARED_NS = 1000 * 1000 };

struct spread;

struct spread *spread_create(void);
void spread_destroy(struct spread *spread);

/* Adds the tree of one run. Runs of one rank that follow one another, as a rank's and its children's do in a
 * folder, count as one process. */
void spread_add(struct spread *spread, const struct frames *frames, const struct run *run,
                const struct tree *tree);

/* Multiplies what has been added of one metric. */
void spread_scale(struct spread *spread, enum metric metric, uint64_t factor);

/* Call this after the last run, and before those below. */
void spread_finish(struct spread *spread);

uint32_t spread_process_count(const struct spread *spread);

/* Whether all processes are ranks of parallel jobs. */
bool spread_is_of_ranks(const struct spread *spread);

/* Returns false if no process measured this for the frame. */
bool spread_range(const struct spread *spread, uint32_t frame, enum metric metric, enum spread_scope part,
                  struct value_range *range);

#endif
