/* Gives the functions of many inputs one table of frames, in which a function of two builds is one frame.
 * Ids cannot do it alone: they change with the executable's name, with a static function's file and its
 * namesakes, and with the compiler's way of spelling a lambda. */
#ifndef IFLAME_POST_IDENTITY_SHARED_FUNCTIONS_H
#define IFLAME_POST_IDENTITY_SHARED_FUNCTIONS_H

#include "post/model/paths/frame.h"
#include "post/model/run.h"

/* Starts zeroed. */
struct shared_functions {
    struct traits *traits; /* for each shared frame that is a function */
    size_t capacity;
    struct map seen; /* from all that an input said of a function, to its shared frame */
    uint64_t unknown_builds;
};

/* Returns, for each frame of `source` that is a function in `tree`, its frame in `frames`, and ROOT_FRAME for
 * the others. The tree was gathered from `run`. The first input that has a function adds it to `frames`,
 * which is the same table in every call and gets no functions in any other way. The caller frees
 * the array. */
uint32_t *shared_functions_add(struct shared_functions *shared, struct frames *frames,
                               const struct frames *source, const struct tree *tree, const struct run *run);

void shared_functions_deinit(struct shared_functions *shared);

#endif
