#include "runtime/record/rations.h"

#include "runtime/trace/records.h"

enum {
    SMALLEST_TABLE = 8,
    /* A ration starts as one node or block for each so many bytes of the budget, or at least this many. */
    BUDGET_PER_RATIONED_PATH = 256 << 10,
    LEAST_FULL_RATION = 64,
};

/* A ration for each key that has a path in the tree. Open addressing, at most three quarters full. A bigger
 * table replaces it; the old one stays readable. */
struct rations {
    size_t mask, count;
    struct ration slots[];
};

static struct ration *slot_for(struct rations *table, uintptr_t key)
{
    size_t slot = (size_t)(key * HASH_FACTOR >> 32);
    while (table->slots[slot & table->mask].key && table->slots[slot & table->mask].key != key)
        slot++;
    return &table->slots[slot & table->mask];
}

static struct ration *find(const struct tree *tree, uintptr_t key)
{
    struct rations *table = tree->rations;
    SIGNAL_FENCE();
    struct ration *ration = table ? slot_for(table, key) : NULL;
    return ration && ration->key ? ration : NULL;
}

static bool make_room(struct tree *tree)
{
    const struct rations *old = tree->rations;
    if (old && old->count < (old->mask + 1) / 4 * 3)
        return true;
    size_t size = old ? 2 * (old->mask + 1) : SMALLEST_TABLE;
    struct rations *table = iflame_arena_take(&tree->arena, sizeof *table + size * sizeof(struct ration));
    if (!table)
        return false;
    *table = (struct rations){size - 1, old ? old->count : 0};
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->slots[i].key)
            *slot_for(table, old->slots[i].key) = old->slots[i];
    tree->rations = table;
    return true;
}

/* The one that pays for the paths below `node`. */
static struct ration *ration_over(struct tree *tree, const struct node *node)
{
    while (node->parent && !node->details->is_first_path)
        node = node->parent;
    return node->parent ? find(tree, node->details->function->address) : &tree->root_ration;
}

static bool has_spent(struct tree *tree, const struct node *parent, unsigned divisor)
{
    uint64_t size = iflame_header->budget / BUDGET_PER_RATIONED_PATH;
    size = size < LEAST_FULL_RATION ? LEAST_FULL_RATION : size;
    uint32_t fullness = iflame_records_fullness;
    size >>= fullness - iflame_smaller(fullness, FULLNESS_RATIONING);
    const struct ration *ration = fullness < FULLNESS_FIRST_PATHS_ONLY ? ration_over(tree, parent) : NULL;
    return !ration || ration->spent >= size / divisor;
}

static bool has_room_for(struct tree *tree, const struct node *parent, uintptr_t key)
{
    if (iflame_records_fullness < FULLNESS_RATIONING)
        return true;
    /* Rations only shrink, so a caller that has been refused need not look for its own again. */
    if (find(tree, key))
        return !parent->details->shared.truncated_ticks && !has_spent(tree, parent, 1);
    if (iflame_records_fullness < FULLNESS_NEW_FUNCTIONS_ONLY || !parent->parent)
        return true;
    const struct function *function = iflame_function_find(key);
    return !function || !function->has_path;
}

bool iflame_ration_admits(struct tree *tree, const struct node *parent, uintptr_t key)
{
    if (has_room_for(tree, parent, key))
        return true;
    iflame_records_set_flag(iflame_records_cause_of_fullness());
    return false;
}

bool iflame_ration_wants_fold(struct tree *tree, const struct node *parent)
{
    return iflame_records_fullness >= FULLNESS_FOLDING && has_spent(tree, parent, 2);
}

bool iflame_ration_charge(struct tree *tree, const struct node *parent, uintptr_t key)
{
    if (find(tree, key)) {
        struct ration *ration = iflame_records_fullness < FULLNESS_FOLDING ? NULL : ration_over(tree, parent);
        if (ration)
            ration->spent++;
        return false;
    }
    struct function *function = iflame_function_find(key);
    if (function)
        __atomic_store_n(&function->has_path, true, __ATOMIC_RELAXED);
    if (!make_room(tree))
        return false;
    slot_for(tree->rations, key)->key = key;
    tree->rations->count++;
    return true;
}
