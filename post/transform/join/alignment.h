/* Aligns the paths of a sampled tree with those of a counted one, to find the counted path that each stands
 * for.
 *
 * A sampled path has frames that no hook saw, which are passed over, and lacks callers that made a tail
 * call, which are filled in. Where a step can be read in several ways, the few best candidates are kept,
 * so that the frames below can decide among them. */
#ifndef IFLAME_POST_TRANSFORM_JOIN_ALIGNMENT_H
#define IFLAME_POST_TRANSFORM_JOIN_ALIGNMENT_H

#include "post/model/paths/frame.h"
#include "post/model/paths/tree.h"

enum match_kind {
    MATCH_FOUND,
    MATCH_GUESSED,   /* its stack was incomplete, and this is the busiest path that ends like it */
    MATCH_UNCOUNTED, /* its frame is no counted function */
    MATCH_NONE,      /* its function was counted, but on no path like this one */
};

struct match {
    enum match_kind kind;
    /* In the counted tree, if it was found or guessed. For an uncounted frame, the caller that a tail call
     * took off the stack, or else the root. */
    uint32_t node;
};

static inline bool match_is_placed(const struct match *match)
{
    return match->kind == MATCH_FOUND || match->kind == MATCH_GUESSED;
}

/* Returns a match for each node of `sampled`. The trees use the same frames. The caller frees the array. */
struct match *align_paths(const struct tree *counted, const struct tree *sampled,
                          const struct frames *frames);

#endif
