#include "runtime/timeline/breakdowns.h"

#include "runtime/system/clock.h"
#include "runtime/timeline/journal.h"
#include "runtime/timeline/slowest.h"
#include "runtime/trace/records.h"

enum {
    KEPT_PIECES = 10,
    /* A path keeps the calls whose best rank is below this; see rank_of. That can be up to 36 calls. */
    RANKS = 16,
    MOST_KEPT_CALLS = 36,
    /* See may_add. */
    ROOM_STEP = 32 << 10,
    MOST_BYTES = 1 << 20,
    FIRST_CALLS = 4,
    LEAST_ROOM = 2 << 10, /* for a call and a journal */
};

/* A TRACE_RECORD_BREAKDOWN. A node's first one stands for them all, and has the bounds on its other calls. */
struct kept_call {
    struct trace_breakdown shared;
    struct trace_piece pieces[KEPT_PIECES];
    uint64_t ticks[TRACE_FIGURES];
    struct kept_call *next;      /* of the same node */
    struct kept_call *next_node; /* in the same bucket */
    uint64_t closing_sequence;
};

/* Changed with the process lock. A stale value only moves a limit. */
static volatile uint32_t used_bytes;

void iflame_breakdowns_restart(void)
{
    used_bytes = 0;
}

static struct kept_call **bucket_of(struct tree *tree, trace_ref node)
{
    return &tree->breakdowns.by_node[node / TRACE_NODE_UNIT % KEPT_CALL_BUCKETS];
}

static struct kept_call *first_of(struct tree *tree, const struct node *node)
{
    struct kept_call *first = *bucket_of(tree, node->details->ref);
    while (first && first->shared.node != node->details->ref)
        first = first->next_node;
    return first;
}

/* A call may add to the trace while all records take less than a step for each doubling of its length, and a
 * path's first calls may go twice as far. So short calls cannot take the room of long ones, nor a few paths
 * that of the others. */
static bool may_add(const struct tree *tree, uint32_t calls_of_path, uint64_t ticks)
{
    int doublings = __builtin_clzll(iflame_ticks_of(LONG_CALL_NS) | 1) - __builtin_clzll(ticks | 1);
    int steps = (doublings + 1) * (calls_of_path < FIRST_CALLS ? 2 : 1);
    return tree->ref && calls_of_path < MOST_KEPT_CALLS && (int)used_bytes < steps * ROOM_STEP &&
           used_bytes < MOST_BYTES && used_bytes + LEAST_ROOM < iflame_records_timeline_room() / 2;
}

static void raise_to(uint64_t *bound, uint64_t ticks)
{
    if (ticks > *bound)
        *bound = ticks;
}

static struct kept_call *add_record(struct tree *tree, const struct node *node, struct kept_call *first)
{
    iflame_lock();
    struct kept_call *kept =
        iflame_records_reserve(TRACE_RECORD_BREAKDOWN, sizeof *kept, WANTED_FOR_TIMELINE, NULL);
    if (kept) {
        kept->shared.thread = tree->ref;
        kept->shared.node = node->details->ref;
        kept->shared.pieces_at = offsetof(struct kept_call, pieces);
        kept->shared.piece_stride = sizeof *kept->pieces;
        kept->shared.unknown_ticks = first ? 0 : node->details->shared.histogram.longest;
        for (int i = 0; i < TRACE_FIGURES; i++)
            kept->shared.outranked_ticks[i] = iflame_ticks_of(LONG_CALL_NS) - 1;
        iflame_records_publish();
        used_bytes += sizeof *kept;
        struct kept_call **link = first ? &first->next : bucket_of(tree, kept->shared.node);
        *(first ? &kept->next : &kept->next_node) = *link;
        *link = kept;
    }
    iflame_unlock();
    return kept;
}

/* A call's best place among its path's kept calls and a rival, from 0, by any figure that is long enough to
 * matter. Places by a part of the time count for less than those by the whole. */
static uint32_t rank_of(const uint64_t *ticks, const struct kept_call *first, const uint64_t *rival)
{
    static const uint32_t steps[TRACE_FIGURES] = {
        [TRACE_RUNNING] = 2, [TRACE_BLOCKED] = 2, [TRACE_PREEMPTED] = 4, [TRACE_WHOLE] = 1};
    uint32_t best = 2 * RANKS;
    for (int i = TRACE_FIGURES - 1; i >= 0; i--) {
        if (ticks[i] < iflame_ticks_of(LONG_CALL_NS))
            continue;
        uint32_t rank = rival[i] > ticks[i] ? steps[i] : 0;
        for (const struct kept_call *kept = first; kept && rank < best; kept = kept->next)
            rank += kept->ticks[i] > ticks[i] ? steps[i] : 0;
        best = rank < best ? rank : best;
    }
    return best;
}

/* A new record for the call, or that of the call which it outranks, or NULL. */
static struct kept_call *find_place(struct tree *tree, const struct span_of_call *call,
                                    struct kept_call *first)
{
    struct kept_call *weakest = NULL;
    const uint64_t *weakest_ticks = call->ticks;
    uint32_t worst = rank_of(call->ticks, first, call->ticks), count = 0;
    for (struct kept_call *kept = first; kept; kept = kept->next, count++) {
        uint32_t rank = rank_of(kept->ticks, first, call->ticks);
        if (rank > worst || (rank == worst && kept->ticks[TRACE_WHOLE] < weakest_ticks[TRACE_WHOLE])) {
            worst = rank;
            weakest = kept;
            weakest_ticks = kept->ticks;
        }
    }
    struct kept_call *added = (!first || worst < RANKS) && may_add(tree, count, call->ticks[TRACE_WHOLE])
                                  ? add_record(tree, call->node, first)
                                  : NULL;
    for (int i = 0; first && !added && i < TRACE_FIGURES; i++)
        raise_to(&first->shared.outranked_ticks[i], weakest_ticks[i]);
    return added ? added : weakest;
}

/* Within bookkeeping. */
static void keep(struct thread *thread, const struct span_of_call *call, uint64_t ordinal)
{
    const struct trace_slow_call listed = {call->ticks[TRACE_WHOLE], call->start, ordinal};
    struct kept_call *first = first_of(thread->tree, call->node), *kept = first;
    while (kept && !iflame_slowest_is_same_call(&kept->shared.call, &listed))
        kept = kept->next;
    if (!kept && !(kept = find_place(thread->tree, call, first)))
        return;
    struct digest digest = iflame_journal_digest(thread, call);
    iflame_digest_shrink(&digest, KEPT_PIECES);
    iflame_breakdown_begin_change(&kept->shared);
    kept->shared.call = listed;
    kept->shared.count = digest.count;
    for (uint32_t i = 0; i < digest.count; i++)
        kept->pieces[i] = digest.pieces[i].shared;
    for (int i = 0; i < TRACE_FIGURES; i++)
        kept->ticks[i] = call->ticks[i];
    iflame_breakdown_end_change(&kept->shared);
}

static bool is_candidate(struct tree *tree, const struct span_of_call *call)
{
    const struct kept_call *first = first_of(tree, call->node);
    if (!first)
        return may_add(tree, 0, call->ticks[TRACE_WHOLE]);
    for (int i = 0; i < TRACE_FIGURES; i++)
        if (call->ticks[i] > first->shared.outranked_ticks[i])
            return true;
    return false;
}

enum outcome { DONE, UNKNOWN, NEEDS_BOOKKEEPING };

/* The usual long call outranks none, and is done with here without a system call. */
static enum outcome try_call(struct thread *thread, struct span_of_call *call, uint64_t ordinal)
{
    struct breakdowns *breakdowns = &thread->tree->breakdowns;
    if (iflame_node_is_inherited(call->node) || !iflame_journal_enter(breakdowns))
        return UNKNOWN;
    bool has_room = iflame_local.bookkeeping_depth ? iflame_journal_make_room(thread)
                                                   : iflame_journal_has_room(breakdowns);
    enum outcome outcome = iflame_journal_split(thread, call) ? DONE : UNKNOWN;
    bool is_kept = outcome == DONE && is_candidate(thread->tree, call);
    if (outcome == DONE && !iflame_local.bookkeeping_depth && (is_kept || (!has_room && breakdowns->journal)))
        outcome = NEEDS_BOOKKEEPING;
    else if (!has_room)
        outcome = UNKNOWN;
    if (outcome == DONE && is_kept)
        keep(thread, call, ordinal);
    if (outcome == DONE && !(ordinal & TRACE_AT_LEAST))
        iflame_journal_close(thread, call);
    iflame_journal_leave(breakdowns);
    return outcome;
}

void iflame_breakdowns_offer(struct thread *thread, const struct frame *frame, uint64_t end)
{
    const struct details *details = frame->node->details;
    struct span_of_call call = {frame->node, frame->started, end, {[TRACE_WHOLE] = frame->elapsed}};
    /* Its clock stood still while a recursion folded past it, and the journal does not tell when that was. */
    bool has_gaps = details->is_passed_over && details->moments.stretch_start & TRACE_RESUMED;
    enum outcome outcome = thread->sampler.source == SOURCE_NONE || has_gaps
                               ? UNKNOWN
                               : try_call(thread, &call, iflame_slowest_ordinal(frame));
    if (outcome == NEEDS_BOOKKEEPING) {
        struct bookkeeping work;
        iflame_bookkeeping_begin(&work);
        outcome = try_call(thread, &call, iflame_slowest_ordinal(frame));
        iflame_bookkeeping_end(&work);
    }
    struct kept_call *first = outcome == UNKNOWN ? first_of(thread->tree, call.node) : NULL;
    if (first)
        raise_to(&first->shared.unknown_ticks, call.ticks[TRACE_WHOLE]);
}

void iflame_breakdowns_offer_open(struct thread *thread, const struct node *node, struct trace_slow_call call)
{
    struct span_of_call span = {
        node, call.start_ticks, iflame_local.bookkeeping_start, {[TRACE_WHOLE] = call.ticks}};
    if (call.ticks >= iflame_ticks_of(LONG_CALL_NS))
        try_call(thread, &span, call.ordinal);
}
