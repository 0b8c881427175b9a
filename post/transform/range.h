/* Cuts runs down to a range of time, for --from and --to.
 *
 * Only spells have a place in time. So a path's times become the sums of its spells within the range, and
 * all else that was measured becomes unknown: counts, durations and memory. */
#ifndef IFLAME_POST_TRANSFORM_RANGE_H
#define IFLAME_POST_TRANSFORM_RANGE_H

#include "post/model/profile.h"

/* Gives each run its `history.offset_ns`, which puts all of them on one axis. Processes of one machine that
 * ran at the same time, or of which one started another, count from the earliest start among them. Any other
 * counts from its own, so that repetitions of a run line up. It sorts the array. */
void align_runs(struct run **runs, size_t count);

/* The part of that axis which the run has recorded. */
struct stretch stretch_on_axis(const struct run *run);

/* `range` is on the axis, and the run has not been gathered. Paths and threads that have nothing in the range
 * are left out, unless it `keeps_paths`. */
void cut_run(struct run *run, struct stretch range, bool keeps_paths);

#endif
