#include "runtime/record/children.h"

#include "runtime/system/lock.h"
#include "runtime/trace/functions.h"
#include "runtime/trace/records.h"

enum {
    SMALLEST_ARENA = 256,
    LARGEST_ARENA = 16 << 10,
    /* Rehashing may widen a table up to this many slots a child. */
    SPARSEST = 8,
    FIRST_MISSES = 64,
    /* Tried in turn; after these a table keeps its hash, so the memory spent on it is bounded. */
    MULTIPLIER_COUNT = 16,
};

#define FIRST_MULTIPLIER 0x9E3779B1U

static struct node *no_children[1] = {&iflame_no_node};

struct node iflame_no_node = {.children = no_children};

void iflame_children_init(struct node *node)
{
    node->children = no_children;
    node->multiplier = FIRST_MULTIPLIER;
    node->details->misses_left = FIRST_MISSES;
}

static uintptr_t key_of(const struct node *child)
{
    if (!child->details)
        return ~child->address;
    return child->address ? child->address : child->details->function->address;
}

struct node *iflame_child_find(const struct node *parent, uintptr_t address)
{
    /* If a signal handler replaces the table meanwhile, this can miss; it must still end. */
    uint32_t mask = parent->mask;
    uint32_t first = iflame_child_hash(parent, address);
    SIGNAL_FENCE();
    struct node *const *table = parent->children;
    for (uint32_t step = 0; step <= mask; step++) {
        struct node *child = table[(first + step) & mask];
        if (child == &iflame_no_node)
            break;
        if (child->address == (child->details ? address : ~address))
            return child;
    }
    return NULL;
}

struct node *iflame_child_revive(struct node *parent, const struct function *function)
{
    uint32_t first = iflame_child_hash(parent, function->address);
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
    uint32_t slot = iflame_child_hash(parent, key_of(child));
    while (parent->children[slot] != &iflame_no_node)
        slot = (slot + 1) & parent->mask;
    parent->children[slot] = child;
}

static bool lay_out(struct node *parent, struct table_arena *arena, uint32_t size, uint32_t multiplier)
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
    parent->multiplier = multiplier;
    for (uint32_t slot = 0; slot <= old_mask; slot++)
        if (old[slot] != &iflame_no_node)
            place(parent, old[slot]);
    return true;
}

bool iflame_children_make_room(struct node *parent, struct table_arena *arena)
{
    uint32_t count = parent->details->child_count;
    if (count == 0)
        return lay_out(parent, arena, 1, parent->multiplier);
    return (count + 1) * 2 <= parent->mask + 1 || lay_out(parent, arena, count * 4, parent->multiplier);
}

void iflame_children_insert(struct node *parent, struct node *child)
{
    place(parent, child);
    parent->details->child_count++;
}

bool iflame_children_count_miss(struct node *parent)
{
    uint32_t *left = &parent->details->misses_left;
    return *left && --*left == 0;
}

static uint32_t next_multiplier(uint32_t multiplier)
{
    return multiplier * 0x2C9277B5U + 0x3C6EF372U; /* stays odd */
}

void iflame_children_rehash(struct node *parent, struct table_arena *arena)
{
    uint32_t tried = 1;
    for (uint32_t earlier = FIRST_MULTIPLIER; earlier != parent->multiplier;
         earlier = next_multiplier(earlier))
        tried++;
    uint32_t size = parent->mask + 1;
    if (size * 2 <= parent->details->child_count * SPARSEST)
        size *= 2;
    if (lay_out(parent, arena, size, next_multiplier(parent->multiplier)) && tried < MULTIPLIER_COUNT)
        parent->details->misses_left = FIRST_MISSES << tried;
}
