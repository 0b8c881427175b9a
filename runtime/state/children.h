/* A node's children. Only the node's own thread uses them. */
#ifndef IFLAME_STATE_CHILDREN_H
#define IFLAME_STATE_CHILDREN_H

#include "runtime/state/node.h"
#include "runtime/system/arch.h"
#include "runtime/trace/functions.h"

/* Matches no address and has no children. It is also the node of a call that has no path. */
extern HIDDEN struct node iflame_no_node;

/* A thread's supply of memory for tables. */
struct table_arena {
    char *next;
    size_t room, total;
};

static inline uint32_t iflame_first_child_slot(uintptr_t address, uint32_t mask)
{
    return (uint32_t)((uint64_t)((uint32_t)address * 0x61C88647U) * (mask + 1) >> 32);
}

/* The child or fold for `address`, or NULL. Safe in a hook.
 *
 * A signal handler may replace the table meanwhile. The old one stays as it was, so at worst this misses, and
 * the caller looks again with signals blocked. */
static inline struct node *iflame_child_find(const struct node *parent, uintptr_t address)
{
    const struct children *table = parent->children;
    SIGNAL_FENCE();
    for (uint32_t slot = iflame_first_child_slot(address, table->mask);; slot = (slot + 1) & table->mask) {
        struct node *child = table->slots[slot];
        if (child->address == address || child->address == ~address)
            return child;
        if (child == &iflame_no_node)
            return NULL;
    }
}

/* Comes before any other call. */
void iflame_children_start(void);
void iflame_children_init(struct node *node);

/* All that follow need signals blocked, and take the process lock when the arena is empty. */
void *iflame_arena_take(struct table_arena *arena, size_t size);
void *iflame_arena_take_or_exceed(struct table_arena *arena, size_t size, bool may_exceed_budget);
bool iflame_children_make_room(struct node *parent, struct table_arena *arena);
void iflame_children_insert(struct node *parent, struct node *child);
/* The child of a function whose library went away and has come back, or NULL. */
struct node *iflame_child_revive(struct node *parent, const struct function *function);

#endif
