/* --times-from takes counts from some runs and times from others, and joins them by call path. It pairs the
 * functions (frames.c) and the threads (threads.c), places the time that has no path (waits.c), and then
 * moves the times onto the counted paths (paths.c). */
#ifndef IFLAME_POST_TRANSFORM_JOIN_JOIN_H
#define IFLAME_POST_TRANSFORM_JOIN_JOIN_H

#include "post/support/error.h"
#include "post/transform/gather.h"

/* Gathers the profile's runs into the empty tree `into`, with the times of its source of times. No run
 * may have been gathered yet. Fails if one side has no counts or the other no times. */
bool join_runs(struct tree *into, struct profile *profile, const struct thread_choice *choice,
               struct error *error);

/* Adds a hint with the arguments that join_runs() found to differ, if they have been revealed since. */
void join_quote_arguments(struct profile *profile);

#endif
