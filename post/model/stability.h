/* Stability says how alike several runs are, function by function, for --info. It is noted while they are
 * read, and needs none of their trees afterwards. The runs themselves must outlive it. */
#ifndef IFLAME_POST_MODEL_STABILITY_H
#define IFLAME_POST_MODEL_STABILITY_H

#include "post/model/paths/frame.h"
#include "post/model/run.h"

struct stability;

/* Of one metric. Overlap is the share of a run that lies in the same functions as in the other runs. */
struct agreement {
    size_t run_count; /* of those that have any of it */
    uint64_t least, greatest;
    double deviation; /* of the runs' sums, as a fraction of their mean */
    double least_overlap, mean_overlap;
    const struct run *least_typical;
    size_t function_count;
    size_t shared_count;  /* of functions that have some in every run */
    size_t varying_count; /* of those whose value is not the same in every run */
    uint32_t top_frame;   /* the heaviest in all */
    size_t top_count;     /* of the runs in which it is the heaviest */
};

struct stability *stability_create(void);
void stability_destroy(struct stability *stability);

/* Notes the calls and the self values of `metric` in the tree of one run. */
void stability_add(struct stability *stability, const struct frames *frames, const struct run *run,
                   const struct tree *tree, enum metric metric);

/* Multiplies what has been noted of `metric`. */
void stability_scale(struct stability *stability, enum metric metric, uint64_t factor);

/* All zero unless two runs have some of the metric. `stability` may be NULL. */
struct agreement stability_agreement(const struct stability *stability, enum metric metric);

#endif
