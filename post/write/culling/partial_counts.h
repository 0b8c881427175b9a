/* Finds the counts that an exclusion of some other function has left too low.
 *
 * In a stored trace of iflame 0.1, gcc may have excluded some functions together. One that nobody named then
 * had no hooks in the source files that also held the named one, and the trace has a note of it. */
#ifndef IFLAME_POST_WRITE_CULLING_PARTIAL_COUNTS_H
#define IFLAME_POST_WRITE_CULLING_PARTIAL_COUNTS_H

#include "post/model/profile.h"

/* Warns of each such name that has calls in the tree, which holds the runs from `first` to `last`. */
void note_partial_counts(struct profile *profile, const struct tree *tree, const struct run *first,
                         const struct run *last);

#endif
