/* Shares out the budget, so that a part of the program with too many paths cannot starve what runs later.
 *
 * A function's *first path* in a tree gets room as long as there is any. Once the budget begins to fill, any
 * other new path is charged to the nearest first path above it. Each of those has a *ration*, which shrinks
 * as the budget fills. Past half of it, recursion is folded at once. Past all of it, paths are truncated if
 * room is short. A program that stays below FULLNESS_FOLDING notices none of this.
 *
 * A `key` is the address of a function, or the descriptor of a block. Safe in a hook, unless noted. */
#ifndef IFLAME_RATIONS_H
#define IFLAME_RATIONS_H

#include "runtime/state/tree.h"

/* Whether a call from `parent` is to have a new path. If not, that is noted in the trace. */
bool iflame_ration_admits(struct tree *tree, const struct node *parent, uintptr_t key);

/* Whether a recursive call from `parent` is to be folded, however shallow the recursion is. */
bool iflame_ration_wants_fold(struct tree *tree, const struct node *parent);

/* With signals blocked, for a new node, fold or block. Returns whether it is the first with its key. */
bool iflame_ration_charge(struct tree *tree, const struct node *parent, uintptr_t key);

#endif
