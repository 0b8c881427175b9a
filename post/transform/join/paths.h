/* Gives a counted tree the times of another, once alignment.h has told which paths belong together. */
#ifndef IFLAME_POST_TRANSFORM_JOIN_PATHS_H
#define IFLAME_POST_TRANSFORM_JOIN_PATHS_H

#include "post/model/profile.h"

/* Keeps every count of `counted`, and replaces its times by all those of `times`. Code without hooks
 * hangs under its counted caller, and what fits no counted path under "[unmatched]". Adds up the
 * outcome in the profile's source of times. */
void join_paths(struct tree *counted, const struct tree *times, struct profile *profile);

/* Copies some paths of `from`, without their measures, to below the node `under` of `into`. `nodes` is not
 * zero for each node that is wanted. Those and their ancestors then have their node in `into`. */
void copy_paths(struct tree *into, uint32_t under, const struct tree *from, uint32_t *nodes);

#endif
