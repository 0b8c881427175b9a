/* The steps of join_runs(), in their order: frames are paired, then threads, then waits are placed, and
 * last the paths get their times. The file of each step explains it. */
#ifndef IFLAME_POST_TRANSFORM_JOIN_STEPS_H
#define IFLAME_POST_TRANSFORM_JOIN_STEPS_H

#include "post/model/profile.h"
#include "post/transform/gather.h"

/* Returns, for each frame, the one that stands for it in the counted runs; that is itself if there is no
 * other. Warns where an imported profile has one name for several counted functions, which then seem to take
 * no time. All threads still have their trees. The caller frees the array. */
uint32_t *pair_frames(struct profile *profile);

/* Rewrites the trees of the runs that give times accordingly. */
void use_counted_frames(struct profile *profile);

/* Sets each one's `counterpart`: first threads go with first threads, and the rest by name, then by
 * the function that they start in, then in order. All trees must be there, and use the same frames. */
void pair_threads(struct profile *profile);

/* Moves what it can of the time that has no path from the trees of the threads that give times, onto
 * counted paths in `times`. Threads must be paired and summed, and have their trees. */
void place_waits(struct tree *times, struct profile *profile, const struct thread_choice *choice);

/* Keeps every count of `counted`, and replaces its times by all those of `times`. Code without hooks
 * hangs under its counted caller, and what fits no counted path under "[unmatched]". Adds up the
 * outcome in the profile's source of times. */
void join_paths(struct tree *counted, const struct tree *times, struct profile *profile);

/* Copies some paths of `from`, without their measures, to below the node `under` of `into`. `nodes` is not
 * zero for each node that is wanted. Those and their ancestors then have their node in `into`. */
void copy_paths(struct tree *into, uint32_t under, const struct tree *from, uint32_t *nodes);

#endif
