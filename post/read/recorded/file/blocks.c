#include "post/read/recorded/file/blocks.h"

#include "post/read/recorded/file/open_calls.h"
#include "post/support/numbers.h"

#include <stdlib.h>

/* What one block says of one of its frames. */
struct frame_counts {
    uint64_t entries, exits; /* either may wrap round, and is right once it is added to its node's */
    uint32_t link;
    bool is_awaited; /* the runtime was waiting for one of its calls to end */
    bool is_needed;  /* it or a frame below it has been called */
    enum { OUTSIDE, ON_STORED_NODE, ON_NEW_NODE, TRUNCATED } place;
    uint32_t stored_node; /* the nearest at or above it, or MAP_ABSENT */
    uint32_t new_node;    /* or MAP_ABSENT */
};

struct adding {
    struct trace_file *trace;
    struct thread_entry *thread;
    struct node_clues *clues; /* for each stored node */
    const struct block_entry *block;
};

static void read_timer(const struct block_entry *block, const struct trace_layout_frame *frame,
                       struct frame_counts *counts)
{
    const uint64_t *words = &block->words[2 * (size_t)frame->timer];
    counts->link = block->links[frame->timer];
    counts->exits = trace_exit_count(words[1]);
    counts->is_awaited = counts->exits != words[1];
    if (frame->flags & TRACE_FRAME_LATE)
        counts->exits -= trace_countdown_count(words[0]);
    else
        counts->entries = trace_countdown_count(words[0]);
}

static uint64_t count_in(const struct block_entry *block, uint32_t word)
{
    const struct trace_layout *layout = &block->layout->record;
    bool is_counter = word >= layout_word_count(layout) - layout->counter_count;
    return is_counter ? block->words[word] : trace_countdown_count(block->words[word]);
}

static void read_counts(const struct block_entry *block, struct frame_counts *counts)
{
    const struct layout_entry *layout = block->layout;
    for (uint32_t i = 0; i < layout->record.frame_count; i++)
        if (layout->frames[i].record.timer != TRACE_NO_FRAME)
            read_timer(block, &layout->frames[i].record, &counts[i]);
    for (uint32_t i = 0; i < layout->record.credit_count; i++) {
        const struct trace_credit *credit = &layout->credits[i];
        uint64_t calls = count_in(block, credit->word);
        counts[credit->frame].entries += calls;
        counts[credit->frame].exits += calls;
    }
    for (uint32_t i = layout->record.frame_count; i-- > 0;) {
        counts[i].is_needed |= counts[i].entries > 0;
        if (i > 0)
            counts[layout->frames[i].record.parent].is_needed |= counts[i].is_needed;
    }
}

/* Returns false if it is linked to none. In a live trace, the node may also have been made after its part of
 * the file was read. */
static bool add_to_stored_node(const struct adding *adding, struct frame_counts *counts)
{
    trace_ref ref = counts->link & ~(uint32_t)TRACE_FOLDS;
    uint32_t index = ref ? find_node(adding->thread, ref) : MAP_ABSENT;
    if (index == MAP_ABSENT)
        return false;
    struct slot slot = unpack_slot(adding->thread->nodes[index].slot);
    slot.node.entries += counts->entries;
    slot.node.exits += counts->exits;
    if (counts->link & TRACE_FOLDS) {
        slot.details.folded += counts->entries;
        if (counts->stored_node != MAP_ABSENT)
            adding->clues[counts->stored_node].leads_to_fold = true;
    } else {
        adding->clues[index].is_awaited |= counts->is_awaited;
    }
    update_node(adding->trace, &adding->thread->nodes[index], &slot);
    counts->stored_node = index;
    return true;
}

static void place_frame(const struct adding *adding, uint32_t index, struct frame_counts *counts,
                        const struct frame_counts *parent)
{
    struct function_entry *function = adding->block->layout->frames[index].function;
    counts->place = parent->place;
    counts->stored_node = parent->stored_node;
    counts->new_node = MAP_ABSENT;
    if (parent->place == OUTSIDE || !function)
        return;
    if (parent->place == TRUNCATED || counts->link == TRACE_NO_PATH) {
        counts->place = TRUNCATED;
        function->record.truncated_entries += counts->entries;
        function->record.truncated_exits += counts->exits;
    } else if (add_to_stored_node(adding, counts)) {
        counts->place = ON_STORED_NODE;
    } else if (counts->is_needed) {
        struct node_entry node = {.ref = adding->block->ref,
                                  .parent =
                                      parent->place == ON_NEW_NODE ? parent->new_node : parent->stored_node};
        struct slot slot = {.node = {counts->entries, counts->exits, .function = function->entry.ref},
                            .layout_frame = index};
        counts->place = ON_NEW_NODE;
        counts->new_node = append_node(adding->trace, adding->thread, node, &slot);
    }
}

static void add_call_counts(const struct adding *adding, const struct frame_counts *frames)
{
    const struct layout_entry *layout = adding->block->layout;
    SCOPED_FREE uint64_t *counts = allocate(layout->call_count, sizeof(*counts));
    for (uint32_t i = 0; i < layout->tally_count; i++)
        counts[layout->tallies[i].call] += count_in(adding->block, layout->tallies[i].word);
    bool knows_last = layout->last_call_word < layout_word_count(&layout->record);
    uint64_t last = knows_last ? adding->block->words[layout->last_call_word] - 1 : UINT64_MAX;
    struct thread_entry *thread = adding->thread;
    for (uint32_t i = 0; i < layout->call_count; i++) {
        struct call_entry *call = &adding->trace->calls[layout->first_call + i];
        const struct frame_counts *caller = &frames[call->record.frame];
        uint32_t node = caller->place == ON_NEW_NODE ? caller->new_node : caller->stored_node;
        if (counts[i] == 0 || caller->place == OUTSIDE || (caller->place != TRUNCATED && node == MAP_ABSENT))
            continue;
        call->is_made = true;
        /* A call that has moved to this block, as for a zone, has counted its entry in another. */
        bool may_be_open = caller->entries != caller->exits || caller->entries == 0;
        APPEND_TO(thread->call_counts, thread->call_count_count, thread->call_count_capacity,
                  (struct call_count){counts[i], adding->block->ref, layout->first_call + i,
                                      caller->place == TRUNCATED ? MAP_ABSENT : node,
                                      i == last && may_be_open});
    }
}

static void add_block(const struct adding *adding)
{
    const struct trace_block *record = &adding->block->record;
    const struct layout_entry *layout = adding->block->layout;
    SCOPED_FREE struct frame_counts *counts = allocate(layout->record.frame_count, sizeof(*counts));
    read_counts(adding->block, counts);
    const struct frame_counts outside = {.place = OUTSIDE};
    const struct frame_counts above = {.place = record->parent == TRACE_NO_PATH ? TRUNCATED : ON_STORED_NODE,
                                       .stored_node = find_node(adding->thread, record->parent)};
    const struct frame_counts *first = record->anchor == TRACE_NO_FRAME ? &above : &outside;
    for (uint32_t i = 0; i < layout->record.frame_count; i++) {
        if (i == record->anchor)
            counts[i] = above;
        else
            place_frame(adding, i, &counts[i], i == 0 ? first : &counts[layout->frames[i].record.parent]);
    }
    add_call_counts(adding, counts);
}

static int compare_to_call(const void *ref, const void *call)
{
    return compare_numbers(*(const trace_ref *)ref, ((const struct call_entry *)call)->ref);
}

uint32_t find_call(const struct trace_file *trace, trace_ref ref)
{
    const struct call_entry *call =
        ref && trace->calls ? bsearch(&ref, trace->calls, trace->call_count, sizeof(*call), compare_to_call)
                            : NULL;
    return call ? (uint32_t)(call - trace->calls) : MAP_ABSENT;
}

static void find_calls_of_sites(struct trace_file *trace, struct thread_entry *thread)
{
    for (size_t i = 0; i < thread->site_count; i++) {
        struct site_entry *site = &thread->sites[i];
        site->call = find_call(trace, site->record.call);
        if (site->call != MAP_ABSENT)
            trace->calls[site->call].is_made = true;
    }
}

void add_up_blocks(struct trace_file *trace, struct thread_entry *thread)
{
    find_calls_of_sites(trace, thread);
    if (thread->block_count == 0)
        return;
    SCOPED_FREE struct node_clues *clues = allocate(thread->stored_count, sizeof(*clues));
    for (size_t i = 0; i < thread->block_count; i++)
        add_block(&(struct adding){trace, thread, clues, &thread->blocks[i]});
    decide_open_calls(trace, thread, clues);
}
