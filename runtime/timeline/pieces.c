#include "runtime/timeline/pieces.h"

#include "runtime/system/arch.h"

/* Only a reader knows where functions begin, but samples this close are likely to be in the same one. */
enum { NEAR_BYTES = 2048 };

void iflame_piece_take_inner(struct trace_piece *sum, const struct trace_piece *piece)
{
    if (sum->inner == piece->inner) {
        sum->inner_ticks += piece->inner_ticks;
    } else if (piece->inner_ticks > sum->inner_ticks) {
        sum->inner = piece->inner;
        sum->inner_ticks = piece->inner_ticks;
    }
}

void iflame_piece_add(struct trace_piece *sum, const struct trace_piece *piece)
{
    sum->at = iflame_smaller(sum->at, piece->at);
    for (int i = 0; i < TRACE_FIGURES; i++)
        sum->ticks[i] += piece->ticks[i];
    iflame_piece_take_inner(sum, piece);
}

static struct piece *find(const struct digest *digest, trace_ref place)
{
    for (struct piece *piece = digest->pieces; piece < digest->pieces + digest->count; piece++)
        if (piece->shared.place == place)
            return piece;
    return NULL;
}

void iflame_digest_add(struct digest *digest, const struct piece *piece)
{
    bool is_in_callee = piece->node && piece->node->details->depth > digest->depth;
    const struct node *callee = is_in_callee ? iflame_node_ancestor(piece->node, digest->depth + 1) : NULL;
    trace_ref place = callee ? callee->details->ref : piece->shared.place;
    struct piece *sum = find(digest, place);
    if (sum) {
        iflame_piece_add(&sum->shared, &piece->shared);
        return;
    }
    sum = &digest->pieces[digest->count++];
    *sum = *piece;
    if (callee) {
        sum->shared.place = place;
        sum->node = callee;
        sum->code = sum->address = 0;
    }
    iflame_digest_shrink(digest, digest->capacity - 1);
}

static uint64_t running_ticks(const struct piece *piece)
{
    return piece->shared.ticks[TRACE_RUNNING] + piece->shared.ticks[TRACE_SAMPLED];
}

static uint64_t waiting_ticks(const struct piece *piece)
{
    return piece->shared.ticks[TRACE_BLOCKED] + piece->shared.ticks[TRACE_PREEMPTED];
}

/* Long waits are scaled down, or they would crowd out all that the call ran. */
static struct piece *lightest(const struct digest *digest)
{
    const struct piece *end = digest->pieces + digest->count;
    uint64_t running = 1, waiting = 0, least = UINT64_MAX;
    for (const struct piece *piece = digest->pieces; piece < end; piece++) {
        running += running_ticks(piece);
        waiting += waiting_ticks(piece);
    }
    int shift = waiting > running ? __builtin_clzll(running) - __builtin_clzll(waiting) : 0;
    struct piece *found = digest->pieces;
    for (struct piece *piece = digest->pieces; piece < end; piece++) {
        uint64_t weight = running_ticks(piece) + (waiting_ticks(piece) >> shift);
        if (piece->shared.place && weight < least) {
            least = weight;
            found = piece;
        }
    }
    return found;
}

static struct piece *nearest_sample(const struct digest *digest, const struct piece *sample)
{
    struct piece *found = NULL;
    uint32_t least = NEAR_BYTES;
    for (struct piece *piece = digest->pieces; piece < digest->pieces + digest->count; piece++) {
        uint32_t distance = piece->address > sample->address ? piece->address - sample->address
                                                             : sample->address - piece->address;
        if (piece != sample && piece->code == sample->code && distance < least) {
            least = distance;
            found = piece;
        }
    }
    return found;
}

void iflame_digest_shrink(struct digest *digest, uint32_t most)
{
    while (digest->count > most) {
        struct piece *piece = lightest(digest);
        struct piece *heir = piece->code ? nearest_sample(digest, piece) : NULL;
        if (heir || (heir = find(digest, 0))) {
            iflame_piece_add(&heir->shared, &piece->shared);
            *piece = digest->pieces[--digest->count];
        } else {
            piece->node = NULL;
            piece->shared.place = piece->code = piece->address = 0;
        }
    }
}
