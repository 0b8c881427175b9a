#include "runtime/inline/blocks.h"

#include "runtime/heap/calls.h"
#include "runtime/inline/routes.h"
#include "runtime/record/overflow.h"
#include "runtime/record/paths.h"
#include "runtime/record/rations.h"
#include "runtime/record/trees.h"
#include "runtime/state/position.h"
#include "runtime/trace/layouts.h"
#include "runtime/trace/records.h"

enum { SMALLEST_TABLE = 8 };

/* Counted code that tries a callback's route reads the byte before its block, so that must be mapped. */
enum { ROOM_BEFORE_BLOCK = 16 };

_Static_assert(TRACE_BLOCK_OWN_BYTES == 4 * sizeof(uint64_t) && TRACE_NO_FRAME == PASS_NONE, "the format");

/* Open addressing, at most half full. A bigger table replaces it; the old one stays readable. */
struct block_table {
    size_t mask, count;
    struct block_state *slots[];
};

static size_t first_slot(const struct block_table *table, const struct block_key *key)
{
    uint64_t sum = (uintptr_t)key->descriptor * 3 + key->depth + key->anchor;
    return (size_t)(sum * HASH_FACTOR >> 32) & table->mask;
}

static bool has_key(const struct block_state *state, const struct block_key *key)
{
    return state->key.descriptor == key->descriptor && state->key.depth == key->depth &&
           state->key.anchor == key->anchor && state->key.kind == key->kind &&
           state->key.is_callback == key->is_callback && state->key.must_return == key->must_return;
}

/* A library that comes back to its old address gets its old blocks. */
static struct pass_block *find(const struct tree *tree, const struct block_key *key)
{
    const struct block_table *table = tree->counting.table;
    SIGNAL_FENCE();
    for (size_t slot = table ? first_slot(table, key) : 0; table && table->slots[slot];
         slot = (slot + 1) & table->mask) {
        const struct block_state *state = table->slots[slot];
        if (has_key(state, key) && !state->is_retired && !(state->module && state->module->replaced)) {
            state->block->descriptor = key->descriptor;
            return state->block;
        }
    }
    return NULL;
}

static bool serves_every_depth(const struct block_key *key)
{
    return key->kind == BLOCK_TRUNCATED ||
           (key->kind == BLOCK_UNRECORDED && key->depth > LAST_UNRECORDED_DEPTH);
}

/* These keep the counts of functions exact, and a function has few, so they may use what paths must leave. */
static bool is_needed_for_counts(const struct block_key *key)
{
    return key->kind == BLOCK_FIRST_TRUNCATED || serves_every_depth(key);
}

static void *take_memory(struct tree *tree, size_t size, const struct block_key *key)
{
    return iflame_arena_take_or_exceed(&tree->arena, size, is_needed_for_counts(key));
}

static void insert(struct block_table *table, struct block_state *state)
{
    size_t slot = first_slot(table, &state->key);
    while (table->slots[slot])
        slot = (slot + 1) & table->mask;
    table->slots[slot] = state;
    table->count++;
}

static bool make_room(struct tree *tree)
{
    const struct block_table *old = tree->counting.table;
    if (old && old->count < old->mask / 2)
        return true;
    size_t size = old ? 2 * (old->mask + 1) : SMALLEST_TABLE;
    struct block_table *table =
        iflame_arena_take_or_exceed(&tree->arena, sizeof *table + size * sizeof(struct block_state *), true);
    if (!table)
        return false;
    table->mask = size - 1;
    for (struct block_state *state = tree->counting.all; state; state = state->next)
        insert(table, state);
    tree->counting.table = table;
    return true;
}

/* With the process lock. */
static bool place_in_trace(struct block_state *state)
{
    const struct block_key *key = &state->key;
    size_t links_size = iflame_round_up(key->descriptor->timer_count * sizeof(trace_ref), TRACE_ALIGNMENT);
    size_t size = sizeof(struct trace_block) + links_size + pass_block_size(key->descriptor);
    bool is_vital = is_needed_for_counts(key);
    if (!state->tree->ref || (is_vital && !iflame_records_can_spare(size)))
        return false;
    trace_ref layout = iflame_layout_record(key->descriptor, state->module, key->code);
    /* All that an entry and an exit touch is then in one cache line. */
    if (layout && !is_vital && !iflame_records_pad(sizeof(struct trace_block) + links_size, size))
        return false;
    struct trace_block *record =
        layout ? iflame_records_reserve(TRACE_RECORD_BLOCK, size,
                                        is_vital ? NEEDED_FOR_COUNTS : NEEDED_FOR_PATHS, NULL)
               : NULL;
    if (!record)
        return false;
    record->thread = state->tree->ref;
    record->layout = layout;
    record->parent = is_vital ? TRACE_NO_PATH : key->node->details->ref;
    record->anchor = key->anchor;
    iflame_records_publish();
    state->links = (uint32_t *)(record + 1);
    state->block = (struct pass_block *)((char *)state->links + links_size);
    return true;
}

static struct pass_block *block_in(char *memory)
{
    return memory ? (struct pass_block *)(memory + ROOM_BEFORE_BLOCK) : NULL;
}

/* With the process lock. */
static bool place_in_overflow(struct block_state *state)
{
    size_t size = pass_block_size(state->key.descriptor);
    state->block =
        block_in(iflame_allocate(ROOM_BEFORE_BLOCK + size + iflame_overflow_room(state->key.descriptor)));
    if (!state->block)
        return false;
    if (state->key.descriptor->tally_count)
        iflame_records_set_flag(TRACE_FLAG_CALLS_MISSING);
    state->handed_over = (uint64_t *)((char *)state->block + size);
    return state->tree->counting.has_overflow = true;
}

static void fill(struct block_state *state)
{
    const struct pass_descriptor *descriptor = state->key.descriptor;
    bool is_deep = serves_every_depth(&state->key);
    for (uint32_t i = 0; i < descriptor->timer_count; i++) {
        const struct pass_timer_entry *entry = &pass_timer_entries(descriptor)[i];
        const struct pass_function *function = pass_target(&pass_frames(descriptor)[entry->frame].function);
        state->timers[i] = (struct timer){.owner = state,
                                          .words = &pass_timers(state->block)[i],
                                          .address = iflame_defined_address(function, state->module),
                                          .frame = entry->frame,
                                          .is_late = entry->flags & PASS_TIMER_LATE,
                                          .is_always_reentrant = is_deep};
    }
    pass_empty_slots(state->block, descriptor);
    *state->block = (struct pass_block){descriptor, state->block, SETTLED, (uintptr_t)state};
    if (descriptor->timer_count)
        iflame_timer_mark_if_deep(state->timers);
}

static void tell_heap_of_functions(const struct block_state *state)
{
    const struct pass_descriptor *descriptor = state->key.descriptor;
    for (uint32_t i = 0; iflame_diversion_count && i < descriptor->frame_count; i++) {
        const struct pass_function *function = pass_target(&pass_frames(descriptor)[i].function);
        if (function && !(function->flags & PASS_FUNCTION_LOCAL))
            iflame_allocator_note_counted(pass_target(&function->linkage_name),
                                          iflame_defined_address(function, state->module));
    }
}

/* Within bookkeeping. The state of a refused block is kept for the next, or each try would use up memory. */
static struct pass_block *make(struct thread *thread, const struct block_key *key)
{
    struct tree *tree = thread->tree;
    size_t size = sizeof(struct block_state) + key->descriptor->timer_count * sizeof(struct timer);
    if (size > tree->counting.spare_size) {
        tree->counting.spare = take_memory(tree, size, key);
        tree->counting.spare_size = tree->counting.spare ? size : 0;
    }
    struct block_state *state = tree->counting.spare;
    if (!state || !make_room(tree))
        return NULL;
    *state = (struct block_state){.key = *key, .tree = tree, .root = iflame_stack_root(thread->stack)->node};
    if (key->kind == BLOCK_UNRECORDED)
        state->block = block_in(take_memory(tree, ROOM_BEFORE_BLOCK + pass_block_size(key->descriptor), key));
    iflame_lock();
    state->module = iflame_module_at((uintptr_t)key->descriptor);
    if (key->kind == BLOCK_UNRECORDED
            ? state->block != NULL
            : place_in_trace(state) || (is_needed_for_counts(key) && place_in_overflow(state))) {
        fill(state);
        state->next = tree->counting.all;
        tree->counting.all = state;
    }
    iflame_unlock();
    if (!state->block)
        return NULL;
    tree->counting.spare_size = 0;
    tree->counting.spare = NULL;
    insert(tree->counting.table, state);
    if (key->kind == BLOCK_RECORDED)
        iflame_ration_charge(tree, key->node, (uintptr_t)key->descriptor);
    if (key->kind == BLOCK_FIRST_TRUNCATED && key->descriptor->timer_count) {
        state->next_first = tree->counting.first_truncated;
        tree->counting.first_truncated = state;
    }
    tell_heap_of_functions(state);
    return state->block;
}

/* A function that is running on a path already needs its block there. */
static bool may_make(struct thread *thread, const struct block_key *key)
{
    if (is_needed_for_counts(key))
        return true;
    bool is_exempt = key->kind != BLOCK_RECORDED ||
                     (key->is_running && iflame_records_fullness < FULLNESS_NEW_FUNCTIONS_ONLY);
    return (is_exempt || iflame_ration_admits(thread->tree, key->node, (uintptr_t)key->descriptor)) &&
           iflame_tree_may_grow(thread->tree);
}

static struct pass_block *find_or_make(struct thread *thread, const struct tree *tree, struct block_key key)
{
    struct pass_block *block = find(tree, &key);
    if (LIKELY(block) || !may_make(thread, &key))
        return block;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    /* A signal handler may have made it, or forked. */
    if (tree == thread->tree && !(block = find(tree, &key))) {
        block = make(thread, &key);
        if (!is_needed_for_counts(&key))
            thread->tree->refusals = !block;
    }
    iflame_bookkeeping_end(&work);
    return block;
}

static uintptr_t unrecorded_depth(const struct thread *thread, const struct frame *below)
{
    const struct timer *timer = iflame_frame_timer(below);
    const struct block_key *caller = timer ? &timer->owner->key : NULL;
    uint32_t depth = iflame_stack_depth(thread->stack, below);
    if (caller && caller->kind == BLOCK_UNRECORDED ? caller->depth >= LAST_UNRECORDED_DEPTH
                                                   : depth > LAST_UNRECORDED_DEPTH)
        return LAST_UNRECORDED_DEPTH + 1;
    return (uintptr_t)iflame_smaller(depth, LAST_UNRECORDED_DEPTH);
}

struct pass_block *iflame_block_under(struct thread *thread, const struct frame *below, struct block_key key)
{
    const struct tree *tree =
        thread->tree; /* a signal handler may fork, and change it with the frames' nodes */
    SIGNAL_FENCE();
    if (thread->suspended || below->kind == FRAME_UNRECORDED) {
        key.kind = BLOCK_UNRECORDED;
        key.depth = unrecorded_depth(thread, below);
        struct pass_block *block = find_or_make(thread, tree, key);
        key.depth = LAST_UNRECORDED_DEPTH + 1;
        return block ? block : find_or_make(thread, tree, key);
    }
    bool has_path = below->node != &iflame_no_node;
    key.kind = BLOCK_RECORDED;
    key.node = below->node;
    struct pass_block *block = has_path ? find_or_make(thread, tree, key) : NULL;
    if (LIKELY(block))
        return block;
    if (has_path)
        iflame_node_note_truncation(below->node);
    const struct timer *caller = iflame_frame_timer(below);
    key.kind = has_path || (caller && caller->owner->key.kind == BLOCK_RECORDED && !caller->node)
                   ? BLOCK_FIRST_TRUNCATED
                   : BLOCK_TRUNCATED;
    key.node = NULL;
    return find_or_make(thread, tree, key);
}

void iflame_block_alarm(const struct block_state *state)
{
    const struct pass_descriptor *descriptor = state->key.descriptor;
    pass_empty_slots(state->block, descriptor);
    for (uint32_t i = 0; i < descriptor->timer_count; i++)
        pass_set_countdown(&pass_timers(state->block)[i].entries, 0);
    for (uint32_t i = 0; i < descriptor->pulse_count; i++)
        pass_set_countdown(&pass_pulses(state->block, descriptor)[i], 0);
}

static struct timer *parent_of(const struct timer *timer)
{
    const struct block_state *state = timer->owner;
    if (timer->frame == 0 || timer->frame == state->key.anchor)
        return NULL;
    return iflame_timer_of(timer->owner, iflame_timer_frame(timer)->parent);
}

static bool link_under_parent(struct thread *thread, struct timer *timer)
{
    struct block_state *state = timer->owner;
    const struct timer *above = parent_of(timer);
    timer->parent = above ? above->node : state->key.node;
    if (timer->address == UNCOUNTED_ADDRESS || timer->frame == state->key.anchor) {
        timer->node = timer->child = timer->parent;
        return false;
    }
    if (timer->parent)
        timer->child = iflame_path_child(thread, timer->parent, timer->address,
                                         (uintptr_t)pass_target(&iflame_timer_frame(timer)->function));
    bool is_fold = timer->is_always_reentrant = timer->child && !timer->child->details;
    const struct node *node = timer->node = is_fold ? timer->child->fold_target : timer->child;
    state->links[timer - state->timers] =
        node ? node->details->ref | (is_fold ? TRACE_FOLDS : 0) : TRACE_NO_PATH;
    state->lacks_paths |= !node;
    return is_fold;
}

bool iflame_timer_link(struct thread *thread, struct timer *timer)
{
    bool folds = false;
    while (!timer->is_linked) {
        struct timer *outermost = timer;
        for (struct timer *above; (above = parent_of(outermost)) && !above->is_linked;)
            outermost = above;
        folds |= timer->owner->key.kind == BLOCK_RECORDED && link_under_parent(thread, outermost);
        SIGNAL_FENCE();
        outermost->is_linked = true;
    }
    return folds;
}

/* Other threads may be reading these blocks, but none can be calling the functions that are gone. */
void iflame_blocks_retire_replaced(void)
{
    for (struct tree *tree = iflame_trees(); tree; tree = tree->next)
        for (struct block_state *state = tree->counting.all; state; state = state->next)
            if (state->module && state->module->replaced)
                state->block->descriptor = &iflame_no_callee;
}

void iflame_blocks_try_again(struct thread *thread)
{
    for (struct block_state *state = thread->tree->counting.all; state; state = state->next) {
        state->is_retired |= state->lacks_paths || is_needed_for_counts(&state->key);
        if (state->is_retired)
            state->block->descriptor = &iflame_no_callee;
    }
    iflame_routes_forget(thread->tree);
}
