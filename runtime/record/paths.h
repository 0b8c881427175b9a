/* Decides where in the tree a call goes: to a child, back to an ancestor, or nowhere. Safe in a hook. */
#ifndef IFLAME_PATHS_H
#define IFLAME_PATHS_H

#include "runtime/state/thread.h"

/* The node or fold for a call from `parent`, made if it is new; NULL if there is no
 * room for it. `site` is as for iflame_function_add. */
struct node *iflame_path_child(struct thread *thread, struct node *parent, uintptr_t address, uintptr_t site);

/* The same for an open call that moves, as to other labels. A first path stays one, or nothing that the
 * program went on to call could have a path. */
struct node *iflame_path_moved(struct thread *thread, struct node *parent, const struct frame *frame,
                               uintptr_t site);

/* The function at `address`, added to the trace if it is new; NULL if there is no room for it. */
struct function *iflame_path_function(uintptr_t address, uintptr_t site);

/* The node that the thread's outermost calls belong under now. Without the process lock. */
struct node *iflame_labels_root(struct thread *thread);

#endif
