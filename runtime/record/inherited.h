/* The nodes that a forked child still sees of its parent's trace.
 *
 * A signal handler can fork in the middle of a hook, and the child return into that hook, which holds such
 * nodes in its registers. So they stay mapped, but privately. The hook may then push one, after the child has
 * adopted its other calls. That node is in no guess, so the next entry leaves the fast path and notices. */
#ifndef IFLAME_INHERITED_H
#define IFLAME_INHERITED_H

#include "runtime/record/thread.h"

/* For a child that has no trace of its own yet, with signals blocked. */
void iflame_inherited_detach(void);

static inline bool iflame_node_is_inherited(const struct node *node)
{
    return UNLIKELY(iflame_local.generation) && node->details &&
           node->details->generation != iflame_local.generation;
}

/* Gives the innermost open call a node of this process's, as the start of any pause does. Safe in a hook. */
static inline void iflame_inherited_replace(const struct frame *top)
{
    if (!iflame_node_is_inherited(top->node))
        return;
    struct pause pause;
    iflame_pause_begin(&pause);
    iflame_pause_end(&pause);
}

#endif
