/* Judges one metric in every cell of a diff's rows: which changes are above the noise. Each cell has a test
 * of its own (regression.h), and the tests share one risk of a false finding. docs/diff.md gives
 * the method. */
#ifndef IFLAME_POST_DIFF_COMPARISON_H
#define IFLAME_POST_DIFF_COMPARISON_H

#include "post/diff/rows.h"

/* Returns a change for each cell, and the caller frees the array. Every run knows the metric. `calls` is the
 * result for METRIC_CALLS, or NULL if there is none. `named` is NULL, or says for each frame whether it was
 * asked about, so that its test needs no correction for the number of tests. */
struct change *compare_metric(const struct rows *rows, enum metric metric, const struct change *calls,
                              const bool *named);

#endif
