/* Gives a counted tree the times of another. */
#ifndef IFLAME_POST_TRANSFORM_JOIN_PATHS_H
#define IFLAME_POST_TRANSFORM_JOIN_PATHS_H

#include "post/model/profile.h"

/* Keeps every count of `counted`, and replaces its times by all those of `times`. Code without hooks
 * hangs under its counted caller, and what fits no counted path under "[unmatched]". Adds up the
 * outcome in the profile's source of times. */
void join_paths(struct tree *counted, const struct tree *times, struct profile *profile);

#endif
