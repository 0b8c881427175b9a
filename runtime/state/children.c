#include "runtime/state/children.h"

#include "runtime/system/lock.h"
#include "runtime/trace/records.h"

enum { SMALLEST_ARENA = 256, LARGEST_ARENA = 16 << 10 };

static union {
    struct children table;
    char room[sizeof(struct children) + sizeof(struct node *)];
} no_children;

struct node iflame_no_node = {.address = NO_ADDRESS};

void iflame_children_init(struct node *node)
{
    node->children = &no_children.table;
}

void iflame_children_start(void)
{
    no_children.table.slots[0] = &iflame_no_node;
    iflame_children_init(&iflame_no_node);
}

static uintptr_t key_of(const struct node *child)
{
    if (!child->details)
        return ~child->address;
    return child->details->function->address;
}

struct node *iflame_child_revive(struct node *parent, const struct function *function)
{
    const struct children *table = parent->children;
    for (uint32_t slot = iflame_first_child_slot(function->address, table->mask);;
         slot = (slot + 1) & table->mask) {
        struct node *child = table->slots[slot];
        if (child == &iflame_no_node)
            return NULL;
        if (child->details && child->details->function == function) {
            child->address = function->address;
            return child;
        }
    }
}

void *iflame_arena_take(struct table_arena *arena, size_t size)
{
    size_t padding = size < CACHE_LINE ? 0 : -(uintptr_t)arena->next % CACHE_LINE;
    if (size + padding > arena->room) {
        size_t refill = arena->total > LARGEST_ARENA ? LARGEST_ARENA : arena->total + SMALLEST_ARENA;
        refill = (size_t)iflame_smaller(refill, iflame_records_step());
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

void *iflame_arena_take_or_exceed(struct table_arena *arena, size_t size, bool may_exceed_budget)
{
    /* What is still free is better kept for new functions. */
    bool is_short = iflame_records_fullness >= FULLNESS_FIRST_PATHS_ONLY && size > arena->room;
    void *memory = may_exceed_budget && is_short ? NULL : iflame_arena_take(arena, size);
    if (memory || !may_exceed_budget)
        return memory;
    iflame_lock();
    memory = iflame_allocate(size);
    iflame_unlock();
    return memory;
}

static void place(struct children *table, struct node *child)
{
    uint32_t slot = iflame_first_child_slot(key_of(child), table->mask);
    while (table->slots[slot] != &iflame_no_node)
        slot = (slot + 1) & table->mask;
    table->slots[slot] = child;
    table->count++;
}

/* At least half of a table stays free, which ends every search. */
bool iflame_children_make_room(struct node *parent, struct table_arena *arena)
{
    const struct children *old = parent->children;
    if ((old->count + 1) * 2 <= old->mask + 1)
        return true;
    uint32_t size = old->count ? old->count * 4 : 2;
    struct children *table = iflame_arena_take(arena, sizeof *table + size * sizeof(struct node *));
    if (!table)
        return false;
    table->mask = size - 1;
    table->count = 0;
    for (uint32_t slot = 0; slot < size; slot++)
        table->slots[slot] = &iflame_no_node;
    for (uint32_t slot = 0; slot <= old->mask; slot++)
        if (old->slots[slot] != &iflame_no_node)
            place(table, old->slots[slot]);
    parent->children = table;
    return true;
}

void iflame_children_insert(struct node *parent, struct node *child)
{
    child->parent = parent;
    place(parent->children, child);
}
