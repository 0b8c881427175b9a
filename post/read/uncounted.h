/* Finds out why a function has no count. A trace knows only what ran, so this also searches the symbols and
 * the debug information of the program's modules, if they are still there. */
#ifndef IFLAME_POST_READ_UNCOUNTED_H
#define IFLAME_POST_READ_UNCOUNTED_H

#include "post/view/view.h"

/* `frame` is the function's if the view has it, from samples or from its callers' counts; or else NULL.
 * Returns a sentence or two that belong to the arena, or NULL if there is nothing to tell. */
const char *explain_uncounted(struct arena *arena, const struct view *view, const char *name,
                              const struct frame *frame);

#endif
