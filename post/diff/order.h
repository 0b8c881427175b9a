/* Puts a diff's changes into the one order that every output follows.
 *
 * Causes come first. A function's count is a *cause* if it changed for another reason than that its caller's
 * did, and its weight is one if the changes in its callees do not explain it. Counts and weights have
 * different units, so the size of a change is the part of the whole that it moved: of all calls, or of all
 * the weight. One more call of a small function thus comes after a time that doubled. */
#ifndef IFLAME_POST_DIFF_ORDER_H
#define IFLAME_POST_DIFF_ORDER_H

#include "post/diff/diff.h"

/* Finds the causes, sorts the functions, and ranks the paths. All their entries must be complete. */
void order_changes(struct diff *diff);

/* The change in a function's self value or total that its callees do not explain, or NULL. */
const struct change *own_weight_change(const struct diff *diff, const struct diff_function *function);

/* The nearest caller on an upright path that has a count, or the root. */
uint32_t counted_caller(const struct diff *diff, uint32_t node);

#endif
