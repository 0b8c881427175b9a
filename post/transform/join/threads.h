/* Pairs the threads of the runs that give times with the counted threads that did the same work. */
#ifndef IFLAME_POST_TRANSFORM_JOIN_THREADS_H
#define IFLAME_POST_TRANSFORM_JOIN_THREADS_H

#include "post/model/profile.h"

/* Sets each one's `counterpart`: first threads go with first threads, and the rest by name, then by
 * the function that they start in, then in order. All trees must be there, and use the same frames. */
void pair_threads(struct profile *profile);

/* Whether the program has not named the thread, which then goes by the name of the executable. */
bool thread_has_default_name(const struct thread *thread);

#endif
