/* Gives the functions of many inputs one table of frames, in which a function of two builds is one frame.
 * Ids cannot do it alone: they change with the executable's name, with a static function's file and its
 * namesakes, and with the compiler's way of spelling a lambda. docs/diff.md gives the rules. */
#ifndef IFLAME_POST_DIFF_TRANSLATION_H
#define IFLAME_POST_DIFF_TRANSLATION_H

#include "post/model/profile.h"

/* Starts zeroed, but for `frames`. The first input that has a function gives it its name and position. */
struct matcher {
    struct frames *frames;
    struct trait *traits; /* for each of those */
    size_t trait_capacity;
    uint32_t trait_count;
    struct map seen; /* from all that an input said of a frame, to the shared one */
};

/* Rewrites `tree`, which was gathered from `run` and has the frames of `source`, to use the shared frames.
 * It loses its durations, and threads of one name become one. */
void matcher_translate(struct matcher *matcher, struct tree *tree, const struct profile *source,
                       const struct run *run);

void matcher_deinit(struct matcher *matcher);

#endif
