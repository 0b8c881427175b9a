/* A *slot* is all that a trace says of one node of a call tree, which the file spreads over several structs.
 * A large trace is nearly all nodes, and most of a slot is zero. So slots are kept packed, with only their
 * other words, and each step unpacks one when it needs it. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_SLOTS_H
#define IFLAME_POST_READ_RECORDED_FILE_SLOTS_H

#include "post/support/arena.h"
#include "runtime/trace_format.h"

struct slot {
    struct trace_node node;

    /* The reader works these out. */
    uint64_t undecided;       /* those of its open calls that a jump may have left; see open_calls.h */
    uint64_t earlier_calls;   /* before a snapshot that has been subtracted, without folded ones */
    uint32_t longest_unknown; /* not 0 if its longest call since that snapshot is known only by its bucket */
    uint32_t layout_frame;    /* which frame of a block the node stands for, if it does */

    struct trace_node_details details;
    struct trace_node_moments moments; /* zero if the trace has none */
};

/* How much of a slot to keep. The rest reads as zero. */
enum slot_extent { SLOT_WHOLE, SLOT_WITHOUT_SINGLE_CALLS /* no histogram and no moments */ };

/* The arena owns the result. */
const struct packed_slot *pack_slot(struct arena *arena, const struct slot *slot, enum slot_extent extent);
struct slot unpack_slot(const struct packed_slot *packed);

/* The calls that have begun, here or in a parent process, and have neither returned nor been left. */
uint64_t open_calls(const struct slot *slot);

/* The time of its callees without a node, as far as a clock has measured it. */
static inline uint64_t truncated_ticks(const struct slot *slot)
{
    return slot->details.truncated_ticks == TRACE_UNTIMED_TRUNCATION ? 0 : slot->details.truncated_ticks;
}

#endif
