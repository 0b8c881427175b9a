/* Rewrites the trees of a diff's inputs to use one table of frames, so that their paths can be compared.
 * Besides functions, that takes threads and processes, whose ids differ in every run, and lines, which edits
 * move. */
#ifndef IFLAME_POST_DIFF_TRANSLATION_H
#define IFLAME_POST_DIFF_TRANSLATION_H

#include "post/identity/shared_functions.h"
#include "post/model/profile.h"

/* Rewrites `tree`, which was gathered from `run` and has the frames of `source`, to use `frames`.
 * It loses its durations, and threads of one name become one. */
void translate_tree(struct shared_functions *functions, struct frames *frames, struct tree *tree,
                    const struct profile *source, const struct run *run);

#endif
