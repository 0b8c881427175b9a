/* Finds, for the frames of one set of runs, the same functions in another set. Ids cannot do it alone:
 * they change with the executable's file name, and a format from elsewhere may give only names. */
#ifndef IFLAME_POST_IDENTITY_PAIRING_H
#define IFLAME_POST_IDENTITY_PAIRING_H

#include "post/model/frame.h"
#include "post/model/run.h"

/* Returns, for each frame, the one that stands for it in `runs`; that is itself if there is no other.
 * The main executables of the two lists are one module, whatever they are called. Both lists' threads
 * still have their trees. The caller frees the array. */
uint32_t *pair_frames(const struct frames *frames, const struct run *runs, const struct run *other_runs);

#endif
