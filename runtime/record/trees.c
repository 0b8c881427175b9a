#include "runtime/record/trees.h"

#include "runtime/record/rations.h"
#include "runtime/record/timing.h"
#include "runtime/support/text.h"
#include "runtime/system/clock.h"
#include "runtime/timeline/history.h"
#include "runtime/trace/records.h"

#include <sys/prctl.h>

enum {
    SMALLEST_BLOCK = 4,
    LARGEST_BLOCK = 256,
    /* Threads get trees of their own up to this many, or this share of the budget. After that a new
     * thread carries on in the tree of one that has ended. */
    SEPARATE_TREES = 256,
    SEPARATE_BUDGET_DIVISOR = 4,
    /* A tree that could not grow tries again, even if no sample or other bookkeeping comes first. */
    REFUSALS_BEFORE_RETRY = 1 << 16,
};

/* The private side of a TRACE_RECORD_NODES. */
struct node_block {
    struct node_block *next;
    struct node *nodes;
    struct details *details;
    trace_ref first_ref;
    uint32_t used, capacity;
};

static struct {
    struct tree *all, *idle;
    uint32_t count;
} trees;

void (*iflame_path_observer)(uintptr_t function);

void iflame_node_init(struct node *node, struct details *details, uintptr_t address)
{
    node->details = details;
    details->generation = iflame_trace_generation & 0x1FFF;
    node->address = address;
    iflame_children_init(node);
}

void iflame_tree_add_record(struct tree *tree)
{
    struct trace_thread *record =
        tree->ref ? NULL
                  : iflame_records_reserve(TRACE_RECORD_THREAD, sizeof *record,
                                           iflame_records_need_for_time(sizeof *record), &tree->ref);
    if (!record)
        return;
    tree->spare_record.record = record->record;
    iflame_copy(record, &tree->spare_record, sizeof *record);
    iflame_records_publish();
    tree->record = record;
}

static struct tree *new_tree(uintptr_t first_function, uint32_t tid, uint64_t since)
{
    struct tree *tree = iflame_allocate(sizeof *tree);
    if (!tree)
        return NULL;
    iflame_node_init(&tree->root, &tree->root_details, 0);
    tree->generation = iflame_trace_generation;
    tree->first_function = first_function;
    tree->record = &tree->spare_record;
    tree->record->tid = tid;
    tree->record->start_ticks = tree->record->last_ticks = since;
    iflame_tree_add_record(tree);
    tree->next = trees.all;
    trees.all = tree;
    trees.count++;
    return tree;
}

/* A thread with the same start routine is likely to need the same nodes. */
static struct tree *take_idle_tree(uintptr_t first_function, bool any_will_do)
{
    struct tree **link = &trees.idle;
    while (*link && (*link)->first_function != first_function)
        link = &(*link)->next_idle;
    if (!*link && any_will_do)
        link = &trees.idle;
    struct tree *tree = *link;
    if (tree)
        *link = tree->next_idle;
    return tree;
}

static void note_vacancy(struct trace_thread *record, uint64_t until)
{
    uint64_t us = iflame_ns_of(until - iflame_smaller(until, record->last_ticks)) / 1000;
    record->vacant_us = (uint32_t)iflame_smaller(record->vacant_us + us, UINT32_MAX);
}

struct tree *iflame_tree_acquire(uintptr_t first_function, uint32_t tid, uint64_t since)
{
    struct tree *tree = NULL;
    if (trees.count >= SEPARATE_TREES ||
        iflame_records_budget_used() > iflame_header->budget / SEPARATE_BUDGET_DIVISOR)
        tree = take_idle_tree(first_function, trees.count >= 2 * SEPARATE_TREES);
    if (!tree && !(tree = new_tree(first_function, tid, since)))
        return NULL;
    note_vacancy(tree->record, since);
    tree->record->thread_count++;
    tree->record->running = 1;
    return tree;
}

void iflame_tree_release(struct tree *tree)
{
    tree->next_idle = trees.idle;
    trees.idle = tree;
}

struct tree *iflame_trees(void)
{
    return trees.all;
}

void iflame_trees_restart(void)
{
    trees.all = trees.idle = NULL;
    trees.count = 0;
    iflame_trace_generation++;
    iflame_history_restart();
}

/* Other threads may be reading these nodes, but none can be calling the functions that are gone. */
void iflame_trees_retire_replaced(void)
{
    for (struct tree *tree = trees.all; tree; tree = tree->next)
        for (struct node_block *block = tree->blocks; block; block = block->next)
            for (uint32_t i = 0; i < block->capacity; i++)
                if (block->details[i].function && iflame_function_is_gone(block->details[i].function))
                    block->nodes[i].address = NO_ADDRESS;
}

/* Needs the process lock. */
static bool reserve_block(struct tree *tree, struct node_block *block, uint32_t capacity)
{
    size_t slack = CACHE_LINE - TRACE_ALIGNMENT;
    size_t size =
        sizeof(struct trace_nodes) + slack + capacity * (sizeof(struct node) + sizeof(struct details));
    trace_ref ref;
    struct trace_nodes *record = iflame_records_reserve(TRACE_RECORD_NODES, size, NEEDED_FOR_PATHS, &ref);
    if (!record)
        return false;
    struct node *nodes = (struct node *)iflame_round_up((uintptr_t)(record + 1), CACHE_LINE);
    record->thread = tree->ref;
    record->capacity = capacity;
    record->nodes_at = (uint32_t)((char *)nodes - (char *)record);
    record->node_stride = sizeof(struct node);
    record->details_at = record->nodes_at + capacity * record->node_stride;
    record->details_stride = sizeof(struct details);
    record->details_size = sizeof(struct trace_node_details);
    record->moments_at = offsetof(struct details, moments);
    iflame_records_publish();
    *block = (struct node_block){.next = tree->blocks,
                                 .nodes = nodes,
                                 .details = (struct details *)(nodes + capacity),
                                 .first_ref = ref + record->nodes_at / TRACE_ALIGNMENT,
                                 .capacity = capacity};
    tree->blocks = block;
    return true;
}

static bool add_block(struct tree *tree)
{
    uint32_t capacity = tree->node_count / 2 + SMALLEST_BLOCK;
    uint64_t largest =
        iflame_smaller(iflame_records_step() / (sizeof(struct node) + sizeof(struct details)), LARGEST_BLOCK);
    struct node_block *block = tree->ref ? iflame_arena_take(&tree->arena, sizeof *block) : NULL;
    if (!block)
        return false;
    iflame_lock();
    bool added = reserve_block(tree, block, (uint32_t)iflame_smaller(capacity, largest));
    iflame_unlock();
    return added;
}

struct node *iflame_tree_add_node(struct tree *tree, struct node *parent, struct function *function)
{
    bool has_slot = tree->blocks && tree->blocks->used < tree->blocks->capacity;
    if ((!has_slot && !add_block(tree)) || !iflame_children_make_room(parent, &tree->arena))
        return NULL;
    struct node_block *block = tree->blocks;
    uint32_t index = block->used++;
    struct node *node = &block->nodes[index];
    iflame_node_init(node, &block->details[index], function->address);
    iflame_timing_init_node(node, tree->node_count);
    node->details->function = function;
    node->details->ref = block->first_ref + index * (trace_ref)(sizeof *node / TRACE_ALIGNMENT);
    node->details->depth = (uint16_t)iflame_smaller(parent->details->depth + 1U, UINT16_MAX);
    node->details->is_first_path = iflame_ration_charge(tree, parent, function->address);
    node->shared.parent = parent->details->ref;
    /* Pairs with a reader of the live file, which skips a slot without a function. */
    __atomic_store_n(&node->shared.function, function->ref, __ATOMIC_RELEASE);
    iflame_children_insert(parent, node);
    tree->node_count++;
    if (iflame_path_observer)
        iflame_path_observer(function->address);
    return node;
}

struct node *iflame_tree_add_fold(struct tree *tree, struct node *parent, struct node *target)
{
    struct node *fold = iflame_arena_take(&tree->arena, sizeof *fold);
    if (!fold || !iflame_children_make_room(parent, &tree->arena))
        return NULL;
    fold->address = ~target->address;
    fold->fold_target = target;
    iflame_children_insert(parent, fold);
    iflame_ration_charge(tree, parent, target->address);
    target->details->is_fold_target = true;
    target->details->function->is_recursive = true;
    for (; parent != target; parent = parent->parent)
        parent->details->is_passed_over = parent->details->function->is_recursive = true;
    return fold;
}

bool iflame_tree_may_grow(struct tree *tree)
{
    return !tree->refusals || tree->refusals++ >= REFUSALS_BEFORE_RETRY;
}

void iflame_tree_set_name(struct tree *tree, const char *name)
{
    char *stored = tree->record->name;
    size_t common = 0;
    while (common < TRACE_THREAD_NAME_SIZE - 2 && stored[common] && stored[common] == name[common])
        common++;
    if (tree->record->thread_count == 1)
        iflame_copy(stored, name, iflame_length(name) + 1);
    else if (!iflame_equal(stored, name))
        iflame_copy(stored + common, "*", 2);
}

void iflame_thread_take_name(struct thread *thread)
{
    char name[TRACE_THREAD_NAME_SIZE] = "";
    SYSCALL(prctl, PR_GET_NAME, name);
    iflame_tree_set_name(thread->tree, name);
}

/* A shared tree keeps what all its threads' names have in common, so it waits for the final one. */
void iflame_thread_refresh_name(struct thread *thread)
{
    if (thread->record->thread_count == 1)
        iflame_thread_take_name(thread);
}
