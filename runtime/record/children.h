/* A node's children. Only the node's own thread uses them.
 *
 * The entry hook's cost is mostly the chain of loads that leads to the child's counter. So it first
 * tries a slot inside the parent, and only then the table that holds them all. */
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

static inline uint32_t iflame_child_hash(uintptr_t address)
{
    return (uint32_t)address * CHILD_HASH_MULTIPLIER;
}

/* Where the child for `address` is if it was called lately. The slot may well hold another. */
static inline struct node **iflame_recent_child(struct node *parent, uintptr_t address)
{
    return &parent->recent[iflame_child_hash(address) >> (32 - RECENT_CHILDREN_BITS)];
}

static inline uint32_t iflame_first_child_slot(uintptr_t address, uint32_t mask)
{
    return (uint32_t)((uint64_t)iflame_child_hash(address) * (mask + 1) >> 32);
}

/* The child or fold for `address`, or NULL. Safe in a hook.
 *
 * A signal handler may replace the table meanwhile. Tables never shrink, so reading the mask first
 * keeps this within bounds; at worst it misses, and the caller looks again with signals blocked. */
static inline struct node *iflame_child_find(const struct node *parent, uintptr_t address)
{
    uint32_t mask = parent->mask;
    SIGNAL_FENCE();
    struct node *const *table = parent->children;
    uint32_t first = iflame_first_child_slot(address, mask);
    for (uint32_t step = 0; step <= mask; step++) {
        struct node *child = table[(first + step) & mask];
        if (child->address == address || child->address == ~address)
            return child;
        if (child == &iflame_no_node)
            break;
    }
    return NULL;
}

void iflame_children_init(struct node *node);

/* All that follow need signals blocked, and take the process lock when the arena is empty. */
void *iflame_arena_take(struct table_arena *arena, size_t size);
bool iflame_children_make_room(struct node *parent, struct table_arena *arena);
void iflame_children_insert(struct node *parent, struct node *child);
/* The child of a function whose library went away and has come back, or NULL. */
struct node *iflame_child_revive(struct node *parent, const struct function *function);

#endif
