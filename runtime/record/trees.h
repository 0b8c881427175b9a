/* Makes the threads' call trees, and adds nodes to them. Everything here needs signals blocked. */
#ifndef IFLAME_TREES_H
#define IFLAME_TREES_H

#include "runtime/state/thread.h"

/* These need the process lock as well. */

/* A tree for a new thread whose first call is to `first_function`; NULL if memory has run out.
 * The thread's time in it begins at the ticks `since`. */
struct tree *iflame_tree_acquire(uintptr_t first_function, uint32_t tid, uint64_t since);
/* Moves the tree's record into the trace, if there was no room for it before. */
void iflame_tree_add_record(struct tree *tree);
/* Gives back the tree of a thread that is gone. */
void iflame_tree_release(struct tree *tree);
struct tree *iflame_trees(void);
void iflame_trees_restart(void);
/* Hides the nodes of replaced libraries from the hooks. */
void iflame_trees_retire_replaced(void);

/* Makes a node with no children. */
void iflame_node_init(struct node *node, struct details *details, uintptr_t address);

/* These return NULL if there is no room. A fold leads from `parent` back to `target`. */
struct node *iflame_tree_add_node(struct tree *tree, struct node *parent, struct function *function);
struct node *iflame_tree_add_fold(struct tree *tree, struct node *parent, struct node *target);

/* If this is set, it is told of each new path, by the function that the path ends in. */
extern HIDDEN void (*iflame_path_observer)(uintptr_t function);

/* Whether it is worth trying. Signals need not be blocked. */
bool iflame_tree_may_grow(struct tree *tree);

/* Records the name that the tree's latest thread has now. */
void iflame_tree_set_name(struct tree *tree, const char *name);

/* The same for the calling thread. The second leaves a tree alone that threads share. */
void iflame_thread_take_name(struct thread *thread);
void iflame_thread_refresh_name(struct thread *thread);

#endif
