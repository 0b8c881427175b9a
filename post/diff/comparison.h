/* Judges one metric in every cell of a diff's rows: which changes are above the noise. Each cell has a test
 * of its own (regression.h), and the tests share one risk of a false finding.
 *
 * A count on which all the runs of each side agree is exact, and any difference in it is real. A time is
 * judged like this:
 *
 * 1. Preempted time is left out.
 * 2. The machine's speed in each run is gauged by the rest of the program, less the functions that
 *    changed, and by what the hooks cost. Each function's slope on that gauge is fitted to the runs.
 * 3. The error of a run is the spread that remains, pooled with the usual one of noise.h. A part of it
 *    does not average out, since slow phases outlast a run, unless the sides took turns (schedule.h).
 * 4. The risk is divided among functions and paths by their size. One that a gate names has a risk of its
 *    own, so a gate can fail on what the table calls noise.
 * 5. With one or two runs on a side, no spread shows. A time must then also change by a gross factor. */
#ifndef IFLAME_POST_DIFF_COMPARISON_H
#define IFLAME_POST_DIFF_COMPARISON_H

#include "post/diff/rows.h"

/* Returns a change for each cell, and the caller frees the array. Every run knows the metric. `calls` is the
 * result for METRIC_CALLS, or NULL if there is none. `named` is NULL, or says for each frame whether it was
 * asked about, so that its test needs no correction for the number of tests. */
struct change *compare_metric(const struct rows *rows, enum metric metric, const struct change *calls,
                              const bool *named);

#endif
