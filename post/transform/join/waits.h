/* A build without hooks knows how long each thread waited and ran in the kernel, but not where. The
 * counted run knows where, so its paths divide those amounts. Preemption goes with running time. */
#ifndef IFLAME_POST_TRANSFORM_JOIN_WAITS_H
#define IFLAME_POST_TRANSFORM_JOIN_WAITS_H

#include "post/transform/gather.h"

/* Moves what it can of such time from the trees of the threads that give times, onto counted paths in
 * `times`. Threads must be paired and summed, and have their trees. */
void place_waits(struct tree *times, struct profile *profile, const struct thread_choice *choice);

#endif
