/* A thread's call tree in the trace. Everything here needs signals blocked. */
#ifndef IFLAME_TREE_H
#define IFLAME_TREE_H

#include "runtime/inline/state.h"
#include "runtime/record/children.h"
#include "runtime/sample/sites.h"
#include "runtime/timeline/state.h"

struct node_block;

struct tree {
    struct node root; /* private: the parent of the paths' first nodes */
    struct details root_details;
    struct trace_thread *record; /* private as well if there was no room for it */
    struct trace_thread spare_record;
    trace_ref ref;
    uint32_t generation; /* of the trace that it is in; a fork starts a new one */
    uint32_t node_count;
    uint32_t refusals;   /* calls without a node since one last could not be made */
    uint32_t recoveries; /* that it has heard of; see recovery.h */
    bool may_adopt_truncated;
    struct node_block *blocks;
    struct blocks counting;
    struct table_arena arena;
    struct site_table sites;
    uintptr_t first_function;
    struct tree *next, *next_idle;
    struct ring ring;
    struct sightings sightings;
};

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
bool iflame_tree_is_current(const struct tree *tree);
/* Hides the nodes of replaced libraries from the hooks. */
void iflame_trees_retire_replaced(void);

/* Makes a node with no children. */
void iflame_node_init(struct node *node, struct details *details, uintptr_t address);

/* These return NULL if there is no room. A fold leads from `parent` back to `target`. */
struct node *iflame_tree_add_node(struct tree *tree, struct node *parent, struct function *function);
struct node *iflame_tree_add_fold(struct tree *tree, struct node *parent, struct node *target);

/* Whether it is worth trying. Signals need not be blocked. */
bool iflame_tree_may_grow(struct tree *tree);

/* Records the name that the tree's latest thread has now. */
void iflame_tree_set_name(struct tree *tree, const char *name);

#endif
