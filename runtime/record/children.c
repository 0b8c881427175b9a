#include "runtime/record/children.h"

#include "runtime/system/lock.h"
#include "runtime/trace/functions.h"
#include "runtime/trace/records.h"

enum { SMALLEST_ARENA = 256, LARGEST_ARENA = 16 << 10 };

static struct node *no_children[1] = {&iflame_no_node};

struct node iflame_no_node = {.address = NO_ADDRESS};

void iflame_children_init(struct node *node)
{
    node->children = no_children;
    for (size_t i = 0; i < sizeof node->recent / sizeof node->recent[0]; i++)
        node->recent[i] = &iflame_no_node;
}

static uintptr_t key_of(const struct node *child)
{
    if (!child->details)
        return ~child->address;
    return child->details->function->address;
}

struct node *iflame_child_revive(struct node *parent, const struct function *function)
{
    uint32_t first = iflame_first_child_slot(function->address, parent->mask);
    for (uint32_t step = 0; step <= parent->mask; step++) {
        struct node *child = parent->children[(first + step) & parent->mask];
        if (child == &iflame_no_node)
            break;
        if (child->details && child->details->function == function) {
            child->address = function->address;
            return child;
        }
    }
    return NULL;
}

void *iflame_arena_take(struct table_arena *arena, size_t size)
{
    size_t padding = size < CACHE_LINE ? 0 : -(uintptr_t)arena->next % CACHE_LINE;
    if (size + padding > arena->room) {
        size_t refill = arena->total > LARGEST_ARENA ? LARGEST_ARENA : arena->total + SMALLEST_ARENA;
        refill = refill < size ? size : refill;
        iflame_lock();
        char *memory = iflame_records_allocate_for_paths(refill);
        iflame_unlock();
        if (!memory)
            return NULL;
        *arena = (struct table_arena){memory, refill, arena->total + refill};
        padding = 0;
    }
    arena->next += padding + size;
    arena->room -= padding + size;
    return arena->next - size;
}

static void place(struct node *parent, struct node *child)
{
    uint32_t slot = iflame_first_child_slot(key_of(child), parent->mask);
    while (parent->children[slot] != &iflame_no_node)
        slot = (slot + 1) & parent->mask;
    parent->children[slot] = child;
}

static bool lay_out(struct node *parent, struct table_arena *arena, uint32_t size)
{
    struct node **table = iflame_arena_take(arena, size * sizeof(struct node *));
    if (!table)
        return false;
    for (uint32_t slot = 0; slot < size; slot++)
        table[slot] = &iflame_no_node;
    struct node *const *old = parent->children;
    uint32_t old_mask = parent->mask;
    parent->children = table;
    parent->mask = size - 1;
    for (uint32_t slot = 0; slot <= old_mask; slot++)
        if (old[slot] != &iflame_no_node)
            place(parent, old[slot]);
    return true;
}

bool iflame_children_make_room(struct node *parent, struct table_arena *arena)
{
    uint32_t count = parent->child_count;
    if (count == 0)
        return lay_out(parent, arena, 1);
    return (count + 1) * 2 <= parent->mask + 1 || lay_out(parent, arena, count * 4);
}

void iflame_children_insert(struct node *parent, struct node *child)
{
    place(parent, child);
    parent->child_count++;
}
