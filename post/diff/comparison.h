/* Judges one metric in every row: which changes are above the noise. docs/diff.md gives the method. */
#ifndef IFLAME_POST_DIFF_COMPARISON_H
#define IFLAME_POST_DIFF_COMPARISON_H

#include "post/diff/rows.h"

struct comparison {
    struct change *self; /* for each row */
    struct change *total;
};

/* Every run knows the metric. `calls` is their comparison, or NULL if there is none. `named` is
 * NULL, or says for each frame whether it was asked about, so that its test needs no correction. */
void comparison_init(struct comparison *comparison, const struct layout *layout, enum metric metric,
                     const struct comparison *calls, const bool *named);
void comparison_deinit(struct comparison *comparison);

#endif
