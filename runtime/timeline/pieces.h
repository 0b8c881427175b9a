/* A *piece* is time that a thread has spent in one place. To a call, all places below one of its callees are
 * that callee, so its pieces can be added up into a few. This is the arithmetic for that. It is safe in a
 * hook. */
#ifndef IFLAME_PIECES_H
#define IFLAME_PIECES_H

#include "runtime/state/node.h"
#include "runtime/trace_breakdowns.h"

struct piece {
    struct trace_piece shared;
    const struct node *node; /* the one at or above its place, or NULL without a place */
    uint32_t salt;           /* of the stack that was in use */
    /* For a sample's site, its code and the low half of its address; else 0. */
    trace_ref code;
    uint32_t address;
    uint32_t call_depth; /* for the journal's own use */
};

/* The sums of some pieces, as a call at `depth` sees them. The array is borrowed. */
struct digest {
    struct piece *pieces;
    uint32_t count, capacity;
    uint32_t depth;
};

void iflame_digest_add(struct digest *digest, const struct piece *piece);

/* Gives up the lightest places until there are `most` at most, which is at least 2. */
void iflame_digest_shrink(struct digest *digest, uint32_t most);

/* `sum` keeps its place. */
void iflame_piece_add(struct trace_piece *sum, const struct trace_piece *piece);

/* Has `sum` name the inner place that is known to hold more of the two pieces' time. */
void iflame_piece_take_inner(struct trace_piece *sum, const struct trace_piece *piece);

#endif
