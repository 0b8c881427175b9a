/* Transforms that replace a tree with one of another shape.
 *
 * All but focusing keep the totals of time, waits and samples. None adds one function's calls to another's:
 * where `keep_calls` asks to keep the total of calls too, those taken out go to a frame that is no function.
 * Headings (see gather.h) stay on top, and never count towards a depth. */
#ifndef IFLAME_POST_TRANSFORM_SHAPE_H
#define IFLAME_POST_TRANSFORM_SHAPE_H

#include "post/model/paths/frame.h"
#include "post/model/paths/tree.h"
#include "post/transform/inversion_survey.h"

/* Keeps only the subtrees under the outermost chosen frames, which become roots.
 * `chosen` has an entry for each frame. */
void shape_focus(struct tree *tree, const struct frames *frames, const bool *chosen);

/* Takes the chosen frames, and their lines, out of every path. Their self time goes to their caller, or to
 * "[hidden]" if they have none, and their callees move up. */
void shape_hide(struct tree *tree, struct frames *frames, const bool *chosen, bool keep_calls);

/* Takes out the library calls that have nothing but their count. */
void shape_drop_costless_library_calls(struct tree *tree);

/* Folds each call of a function that is already on its path onto that outer call. */
void shape_collapse_recursion(struct tree *tree);

/* Cuts paths to `max_depth` frames. Deeper time becomes self time of the last frame that stays, and
 * deeper calls go to "[deeper]". */
void shape_limit_depth(struct tree *tree, struct frames *frames, uint32_t max_depth, bool keep_calls);

/* Turns each path round, and cuts it to `max_depth` frames. Each node's measures end up at the far end
 * of its path, so a node's total is the self value of the path's first function, reached that way.
 * In a very deep or large tree, the path of a node that measured nothing is only its first frame.
 *
 * Only the paths that are needed go on to their callers. Those callers keep the measures of all that lies
 * beyond them, so every total is what it is in the whole tree. A result that is too large changes nothing. */
enum inversion shape_invert(struct tree *tree, const struct frames *frames, uint32_t max_depth,
                            const struct inversion_needs *needs);

/* Inverts one of the trees that were merged into `guide`, and follows each path only as far as the inverted
 * guide does. So all of them are cut at the same places. */
void shape_invert_like(struct tree *tree, const struct frames *frames, const struct tree *guide);

#endif
