/* A node's table of children. Only the node's own thread uses it.
 *
 * The entry hook tries one slot. A table in which it often misses is laid out again with another
 * multiplier, so a busy table drifts to a hash that is perfect for its busy children. */
#ifndef IFLAME_CHILDREN_H
#define IFLAME_CHILDREN_H

#include "runtime/record/node.h"
#include "runtime/system/arch.h"

/* Matches no address and has no children. It is also the node of a call that has no path. */
extern HIDDEN struct node iflame_no_node;

/* A thread's supply of memory for tables. */
struct table_arena {
    char *next;
    size_t room, total;
};

static inline uint32_t iflame_child_hash(const struct node *parent, uintptr_t address)
{
    return (uint32_t)((uint64_t)address * parent->multiplier >> 32) & parent->mask;
}

/* The child in the first slot for `address`, which may well be another function's. A signal handler
 * may replace the table meanwhile. Tables never shrink, so it is safe to read the mask first. */
static inline struct node *iflame_child_guess(const struct node *parent, uintptr_t address)
{
    uint32_t slot = iflame_child_hash(parent, address);
    SIGNAL_FENCE();
    return parent->children[slot];
}

void iflame_children_init(struct node *node);

/* The child or fold for `address`, or NULL. Safe in a hook. */
struct node *iflame_child_find(const struct node *parent, uintptr_t address);

/* Counts a child that was found, but not in its first slot. Returns true when it is time for
 * iflame_children_rehash. */
bool iflame_children_count_miss(struct node *parent);

/* All that follow need signals blocked, and take the process lock when the arena is empty. */
void *iflame_arena_take(struct table_arena *arena, size_t size);
bool iflame_children_make_room(struct node *parent, struct table_arena *arena);
void iflame_children_insert(struct node *parent, struct node *child);
void iflame_children_rehash(struct node *parent, struct table_arena *arena);
/* The child of a function whose library went away and has come back, or NULL. */
struct node *iflame_child_revive(struct node *parent, const struct function *function);

#endif
