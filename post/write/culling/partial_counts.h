/* Finds the counts that an exclusion of some other function has left too low.
 *
 * gcc can exclude some functions only together. One that nobody named then has no hooks in the source files
 * that also hold the named one, but keeps them in the rest. The wrapper leaves a note of each. */
#ifndef IFLAME_POST_WRITE_CULLING_PARTIAL_COUNTS_H
#define IFLAME_POST_WRITE_CULLING_PARTIAL_COUNTS_H

#include "post/model/profile.h"

/* Adds a warning for each such name that has calls in the tree, which holds the runs from `first` to `last`.
 */
void note_partial_counts(struct profile *profile, const struct tree *tree, const struct run *first,
                         const struct run *last);

#endif
