#include "post/read/recorded/file/blocks.h"

#include "post/read/recorded/file/open_calls.h"
#include "post/read/recorded/paths/paths.h"

#include <stdlib.h>

static uint64_t word_count(const struct trace_layout *layout)
{
    return 2 * (uint64_t)layout->timer_count + layout->pulse_count + layout->counter_count;
}

static uint64_t words_at(const struct trace_layout *layout)
{
    uint64_t links = ((uint64_t)layout->timer_count + 1) / 2 * TRACE_ALIGNMENT;
    return sizeof(struct trace_block) + links + TRACE_BLOCK_OWN_BYTES;
}

bool layout_frame(const struct layout_entry *layout, uint32_t index, struct trace_layout_frame *frame)
{
    return cursor_peek(layout->bytes, layout->record.frames_at + (uint64_t)index * sizeof(*frame), frame,
                       sizeof(*frame));
}

static bool read_credit(const struct layout_entry *layout, uint32_t index, struct trace_credit *credit)
{
    uint64_t at =
        layout->record.frames_at + (uint64_t)layout->record.frame_count * sizeof(struct trace_layout_frame);
    return cursor_peek(layout->bytes, at + (uint64_t)index * sizeof(*credit), credit, sizeof(*credit));
}

bool layout_is_sound(const struct trace_file *trace, const struct layout_entry *layout)
{
    const struct trace_layout *record = &layout->record;
    struct trace_layout_frame frame;
    for (uint32_t i = 0; i < record->frame_count; i++)
        if (!layout_frame(layout, i, &frame) || (i > 0 && frame.parent >= i) ||
            (frame.timer != TRACE_NO_FRAME && frame.timer >= record->timer_count) ||
            (frame.function && !trace_file_entry(trace, frame.function, TRACE_RECORD_FUNCTION)))
            return false;
    struct trace_credit credit;
    for (uint32_t i = 0; i < record->credit_count; i++)
        if (!read_credit(layout, i, &credit) || credit.frame >= record->frame_count ||
            credit.word >= word_count(record))
            return false;
    return record->frame_count > 0;
}

bool block_is_sound(const struct layout_entry *layout, const struct trace_block *record, struct cursor bytes)
{
    return (record->anchor == TRACE_NO_FRAME || record->anchor < layout->record.frame_count) &&
           cursor_skip(&bytes, words_at(&layout->record) + word_count(&layout->record) * sizeof(uint64_t));
}

/* What one block says of one of its frames. */
struct frame_counts {
    struct trace_layout_frame frame;
    uint64_t entries, exits; /* either may wrap round, and is right once it is added to its node's */
    bool is_armed;
    enum { OUTSIDE, ON_NODE, ON_OWN_SLOT, TRUNCATED } place;
    trace_ref node; /* ON_NODE */
    uint32_t link;
    bool is_needed; /* it or a frame below it has been called */
};

struct adding {
    struct trace_file *trace;
    struct thread_entry *thread;
    enum slot_extent extent;
    struct map sum_of_node; /* from each node's ref to an index in `sums` */
    struct node_sum *sums;
    size_t count;
};

static uint64_t read_word(const struct nodes_entry *block, uint64_t index)
{
    uint64_t word = 0;
    cursor_peek(block->bytes, words_at(&block->layout->record) + index * sizeof(word), &word, sizeof(word));
    return word;
}

static void read_timer(const struct nodes_entry *block, struct frame_counts *counts)
{
    uint64_t timer = counts->frame.timer;
    cursor_peek(block->bytes, sizeof(struct trace_block) + timer * sizeof(counts->link), &counts->link,
                sizeof(counts->link));
    uint64_t entries = trace_countdown_count(read_word(block, 2 * timer));
    uint64_t exits = read_word(block, 2 * timer + 1);
    counts->is_armed = exits != trace_exit_count(exits);
    counts->exits = trace_exit_count(exits);
    if (counts->frame.flags & TRACE_FRAME_LATE)
        counts->exits -= entries;
    else
        counts->entries = entries;
}

static void read_counts(const struct nodes_entry *block, struct frame_counts *counts)
{
    const struct trace_layout *layout = &block->layout->record;
    for (uint32_t i = 0; i < layout->frame_count; i++) {
        layout_frame(block->layout, i, &counts[i].frame);
        if (counts[i].frame.timer != TRACE_NO_FRAME)
            read_timer(block, &counts[i]);
    }
    struct trace_credit credit;
    for (uint32_t i = 0; i < layout->credit_count && read_credit(block->layout, i, &credit); i++) {
        uint64_t calls = read_word(block, credit.word);
        if (credit.word < word_count(layout) - layout->counter_count)
            calls = trace_countdown_count(calls);
        counts[credit.frame].entries += calls;
        counts[credit.frame].exits += calls;
    }
    for (uint32_t i = layout->frame_count; i-- > 0;) {
        counts[i].is_needed |= counts[i].entries > 0;
        if (i > 0)
            counts[counts[i].frame.parent].is_needed |= counts[i].is_needed;
    }
}

static void add_to_function(const struct adding *adding, const struct frame_counts *counts)
{
    struct function_entry *function =
        trace_file_entry(adding->trace, counts->frame.function, TRACE_RECORD_FUNCTION);
    function->record.truncated_entries += counts->entries;
    function->record.truncated_exits += counts->exits;
}

/* In a live trace, the node may have been made after its part of the file was read. */
static bool add_to_node(const struct adding *adding, const struct frame_counts *counts)
{
    uint32_t index = map_find(&adding->sum_of_node, counts->link & ~(uint32_t)TRACE_FOLDS);
    if (index == MAP_ABSENT)
        return false;
    struct slot *slot = &adding->sums[index].slot;
    slot->node.entries += counts->entries;
    slot->node.exits += counts->exits;
    if (counts->link & TRACE_FOLDS)
        slot->details.folded += counts->entries;
    else
        adding->sums[index].is_held |= counts->is_armed;
    return true;
}

static void add_own_slot(const struct adding *adding, struct nodes_entry *block, uint32_t index,
                         const struct frame_counts *counts, const struct frame_counts *parent)
{
    struct slot slot = {.node = {counts->entries, counts->exits, parent->node, counts->frame.function}};
    if (parent->place == ON_OWN_SLOT)
        block->own_parents[index] = counts->frame.parent + 1;
    if (counts->is_needed)
        block->slots[index] = pack_slot(&adding->trace->arena, &slot, adding->extent);
}

static void place_frame(struct adding *adding, struct nodes_entry *block, uint32_t index,
                        struct frame_counts *counts, const struct frame_counts *parent)
{
    counts->place = parent->place;
    counts->node = parent->node;
    if (parent->place == OUTSIDE || !counts->frame.function)
        return;
    if (parent->place == TRUNCATED || counts->link == TRACE_NO_PATH) {
        counts->place = TRUNCATED;
        add_to_function(adding, counts);
    } else if (counts->link && add_to_node(adding, counts)) {
        uint32_t caller =
            counts->link & TRACE_FOLDS ? map_find(&adding->sum_of_node, parent->node) : MAP_ABSENT;
        if (caller != MAP_ABSENT)
            adding->sums[caller].leads_to_fold = true;
        counts->place = ON_NODE;
        counts->node = counts->link & ~(uint32_t)TRACE_FOLDS;
    } else {
        counts->place = ON_OWN_SLOT;
        add_own_slot(adding, block, index, counts, parent);
    }
}

static void add_block(struct adding *adding, struct nodes_entry *block)
{
    struct trace_block record = {0};
    cursor_peek(block->bytes, 0, &record, sizeof(record));
    struct frame_counts *counts = allocate(block->record.capacity, sizeof(*counts));
    read_counts(block, counts);
    const struct frame_counts outside = {.place = OUTSIDE};
    const struct frame_counts above = {.place = record.parent == TRACE_NO_PATH ? TRUNCATED : ON_NODE,
                                       .node = record.parent};
    for (uint32_t i = 0; i < block->record.capacity; i++) {
        const struct frame_counts *first = record.anchor == TRACE_NO_FRAME ? &above : &outside;
        if (i == record.anchor)
            counts[i] = above;
        else
            place_frame(adding, block, i, &counts[i], i == 0 ? first : &counts[counts[i].frame.parent]);
    }
    free(counts);
}

static void unpack_nodes(struct adding *adding)
{
    size_t capacity = 0;
    for (const struct nodes_entry *nodes = adding->thread->first_nodes; nodes; nodes = nodes->next)
        capacity += nodes->layout ? 0 : nodes->record.capacity;
    adding->sums = allocate(capacity, sizeof(*adding->sums));
    for (const struct nodes_entry *nodes = adding->thread->first_nodes; nodes; nodes = nodes->next) {
        for (uint32_t i = 0; !nodes->layout && i < nodes->record.capacity; i++) {
            struct node_sum *sum = &adding->sums[adding->count];
            if (!read_slot(nodes, i, &sum->slot))
                continue;
            sum->ref = (trace_ref)((nodes->offset + node_offset(&nodes->record, i)) / TRACE_ALIGNMENT);
            sum->parent = map_find(&adding->sum_of_node, sum->slot.node.parent);
            map_intern(&adding->sum_of_node, sum->ref, (uint32_t)adding->count++);
        }
    }
}

static void pack_nodes(const struct adding *adding)
{
    const struct node_sum *sum = adding->sums;
    for (const struct nodes_entry *nodes = adding->thread->first_nodes; nodes; nodes = nodes->next)
        for (uint32_t i = 0; !nodes->layout && i < nodes->record.capacity; i++)
            if (nodes->slots[i])
                nodes->slots[i] = pack_slot(&adding->trace->arena, &sum++->slot, adding->extent);
}

void add_up_blocks(struct trace_file *trace, struct thread_entry *thread, enum slot_extent extent)
{
    if (!thread->has_blocks)
        return;
    struct adding adding = {.trace = trace, .thread = thread, .extent = extent};
    unpack_nodes(&adding);
    for (struct nodes_entry *nodes = thread->first_nodes; nodes; nodes = nodes->next)
        if (nodes->layout)
            add_block(&adding, nodes);
    decide_open_calls(trace, thread, adding.sums, adding.count);
    pack_nodes(&adding);
    map_deinit(&adding.sum_of_node);
    free(adding.sums);
}
