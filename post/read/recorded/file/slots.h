/* Holds what a trace says of each node. A large trace is nearly all nodes, and most of a node is zero, so
 * only the other words are kept. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_SLOTS_H
#define IFLAME_POST_READ_RECORDED_FILE_SLOTS_H

#include "post/support/arena.h"
#include "runtime/trace_format.h"

#include <stdbool.h>

struct slot {
    struct trace_node node;
    uint64_t undecided; /* those of its open calls that a jump may have left; see trace_open_calls.h */
    struct trace_node_details details;
    struct trace_node_moments moments; /* zero if the trace has none */
};

/* How much of a slot to keep. The rest reads as zero. */
enum slot_extent { SLOT_WHOLE, SLOT_WITHOUT_SINGLE_CALLS /* no histogram and no moments */ };

const struct packed_slot *pack_slot(struct arena *arena, const struct slot *slot, enum slot_extent extent);
void unpack_slot(const struct packed_slot *packed, struct slot *slot);

#endif
