#include "runtime/timeline/journal.h"

#include "runtime/settings/settings.h"
#include "runtime/system/clock.h"
#include "runtime/trace/records.h"

enum {
    /* A journal grows between these as it proves busy, so that a brief or idle thread takes little. */
    SMALLEST_JOURNAL = 8,
    LARGEST_JOURNAL = 128,
    GROWTH_FACTOR = 4,
    FILLINGS_TO_GROW = 4,
    LARGEST_DIGEST = 32,
};

/* A TRACE_RECORD_BREAKDOWN. Its pieces are followed by the room for a digest, and the closing sequence. */
struct journal {
    struct trace_breakdown shared;
    uint32_t capacity, fillings;
    struct piece deferred; /* waits that were found while a hook had the journal; its `at` is 0 if none */
    struct piece pieces[];
};

static uint64_t *closing_sequence(struct trace_breakdown *record)
{
    return (uint64_t *)(void *)((char *)record + record->record.size) - 1;
}

/* These fences pair with a reader of the live file, which reads a record from its start to its end. */
void iflame_breakdown_begin_change(struct trace_breakdown *record)
{
    *closing_sequence(record) = record->sequence + 1;
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

void iflame_breakdown_end_change(struct trace_breakdown *record)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
    record->sequence = *closing_sequence(record);
}

static void lose_until(struct breakdowns *breakdowns, uint64_t ticks)
{
    if (ticks > breakdowns->lost_until)
        breakdowns->lost_until = ticks;
    if (breakdowns->journal)
        breakdowns->journal->shared.lost_until = breakdowns->lost_until;
}

bool iflame_journal_enter(struct breakdowns *breakdowns)
{
    if (breakdowns->writer)
        return false;
    breakdowns->writer = iflame_local.top;
    SIGNAL_FENCE();
    return true;
}

void iflame_journal_leave(struct breakdowns *breakdowns)
{
    SIGNAL_FENCE();
    breakdowns->writer = NULL;
}

void iflame_journal_recover(struct breakdowns *breakdowns)
{
    lose_until(breakdowns, iflame_ticks());
    if (breakdowns->journal) {
        breakdowns->journal->shared.count = 0;
        iflame_breakdown_end_change(&breakdowns->journal->shared);
    }
    iflame_journal_leave(breakdowns);
}

static struct piece *end_of(struct journal *journal)
{
    return journal->pieces + journal->shared.count;
}

static struct piece *first_after(struct journal *journal, uint64_t ticks)
{
    struct piece *low = journal->pieces, *high = end_of(journal);
    if (low == high || high[-1].shared.at <= ticks)
        return high;
    while (low < high) {
        struct piece *middle = low + (size_t)(high - low) / 2;
        if (middle->shared.at > ticks)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Moves the pieces from `from` to the end, so that they start at `to`. */
static void move_rest(struct journal *journal, struct piece *to, const struct piece *from)
{
    uint32_t count = (uint32_t)(end_of(journal) - from);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = to < from ? i : count - 1 - i;
        to[at] = from[at];
    }
    journal->shared.count = (uint32_t)(to - journal->pieces) + count;
}

static uint32_t digest_capacity(uint32_t capacity)
{
    return (uint32_t)iflame_smaller(capacity, LARGEST_DIGEST) + 1;
}

static struct digest empty_digest(struct journal *journal, uint32_t depth)
{
    return (struct digest){journal->pieces + journal->capacity, 0, digest_capacity(journal->capacity), depth};
}

/* Gives the first piece of each open call that call's depth. An untimed call starts where it was sighted. */
static void mark_calls(const struct thread *thread, struct journal *journal)
{
    for (struct piece *piece = journal->pieces; piece < end_of(journal); piece++)
        piece->call_depth = 0;
    struct frame *frame = iflame_thread_top(thread);
    for (; !iflame_frame_is_root(frame = iflame_frame_on_path(frame)); frame = iflame_open_frame(frame - 1)) {
        if (frame->kind == FRAME_TRUNCATED) {
            frame = frame->last_with_path + 1;
            continue;
        }
        const struct details *details = frame->node->details;
        const struct sighting *sighting =
            details ? &thread->tree->sightings.by_depth[details->depth % WATCHED_CALLS] : NULL;
        if (!sighting || (frame->kind != FRAME_TIMED && sighting->node != frame->node))
            continue;
        struct piece *first =
            first_after(journal, frame->kind == FRAME_TIMED ? frame->started : sighting->since);
        if (first < end_of(journal) && first->call_depth < details->depth)
            first->call_depth = details->depth;
    }
}

/* Adds up the pieces between the starts of open calls, into `most` for each. It leaves those of other fibers,
 * whose calls it cannot see, and those of this moment, whose calls may not have been sighted yet. */
static void condense(const struct thread *thread, struct journal *journal, uint32_t most)
{
    mark_calls(thread, journal);
    const struct piece *end = first_after(journal, iflame_local.bookkeeping_start - 1);
    struct piece *from = journal->pieces, *to = from;
    for (uint32_t depth = 0; from < end;) {
        depth = from->call_depth > depth ? from->call_depth : depth;
        if (from->salt != thread->stack->salt) {
            *to++ = *from++;
            continue;
        }
        struct digest digest = empty_digest(journal, depth);
        uint64_t at = from->shared.at;
        do
            iflame_digest_add(&digest, from++);
        while (from < end && from->salt == thread->stack->salt && !from->call_depth);
        iflame_digest_shrink(&digest, most);
        for (uint32_t i = 0; depth > 0 && i < digest.count; i++) {
            *to = digest.pieces[i];
            to++->shared.at = at;
        }
    }
    move_rest(journal, to, end);
}

static bool grow(struct tree *tree)
{
    struct journal *old = tree->breakdowns.journal;
    uint32_t capacity = old ? old->capacity * GROWTH_FACTOR : SMALLEST_JOURNAL;
    size_t size =
        sizeof *old + (capacity + digest_capacity(capacity)) * sizeof *old->pieces + sizeof(uint64_t);
    if (capacity > LARGEST_JOURNAL || !tree->ref || !iflame_tree_is_current(tree) ||
        size > (old ? iflame_records_largest_ring() : iflame_records_timeline_room() / 2))
        return false;
    iflame_lock();
    struct journal *journal = iflame_records_reserve(TRACE_RECORD_BREAKDOWN, size, WANTED_FOR_TIMELINE, NULL);
    if (journal) {
        journal->shared.thread = tree->ref;
        journal->shared.pieces_at = offsetof(struct journal, pieces);
        journal->shared.piece_stride = sizeof *journal->pieces;
        journal->shared.lost_until = tree->breakdowns.lost_until;
        journal->capacity = capacity;
        for (; old && journal->shared.count < old->shared.count; journal->shared.count++)
            *end_of(journal) = old->pieces[journal->shared.count];
        iflame_records_publish();
        tree->breakdowns.journal = journal;
    }
    iflame_unlock();
    return journal != NULL;
}

bool iflame_journal_has_room(const struct breakdowns *breakdowns)
{
    const struct journal *journal = breakdowns->journal;
    return journal && journal->shared.count < journal->capacity && !journal->deferred.shared.at;
}

static bool free_a_slot(const struct thread *thread)
{
    struct breakdowns *breakdowns = &thread->tree->breakdowns;
    struct journal *journal = breakdowns->journal;
    if (!journal || journal->shared.count < journal->capacity)
        return journal || grow(thread->tree);
    iflame_breakdown_begin_change(&journal->shared);
    condense(thread, journal, LARGEST_DIGEST);
    bool is_busy = ++journal->fillings >= FILLINGS_TO_GROW || journal->shared.count > journal->capacity / 2;
    uint32_t bearable = is_busy && grow(thread->tree) ? journal->capacity : journal->capacity / 4 * 3;
    for (uint32_t most = LARGEST_DIGEST / 2; most >= 4 && journal->shared.count > bearable; most /= 2)
        condense(thread, journal, most);
    if (journal->shared.count > bearable) {
        const struct piece *kept = end_of(journal) - journal->capacity / 2;
        lose_until(breakdowns, kept[-1].shared.at);
        move_rest(journal, journal->pieces, kept);
    }
    iflame_breakdown_end_change(&journal->shared);
    return true;
}

static void append(struct journal *journal, const struct piece *piece)
{
    iflame_breakdown_begin_change(&journal->shared);
    *end_of(journal) = *piece;
    journal->shared.count++;
    iflame_breakdown_end_change(&journal->shared);
}

bool iflame_journal_make_room(const struct thread *thread)
{
    struct journal *journal = thread->tree->breakdowns.journal;
    if (journal && journal->deferred.shared.at && free_a_slot(thread)) {
        append(thread->tree->breakdowns.journal, &journal->deferred);
        journal->deferred.shared.at = 0;
    }
    return free_a_slot(thread);
}

static void defer(struct journal *journal, const struct piece *wait)
{
    if (journal->deferred.shared.at)
        iflame_piece_add(&journal->deferred.shared, &wait->shared);
    else
        journal->deferred = *wait;
}

/* The innermost open path, or the one above it that a wait has been charged to. */
static const struct node *node_of(const struct thread *thread, const struct trace_site *site, bool is_wait)
{
    struct frame *frame = iflame_thread_top(thread);
    while (!frame->node->details)
        frame = frame->kind == FRAME_TRUNCATED ? frame->last_with_path : iflame_open_frame(frame - 1);
    for (const struct node *node = frame->node; is_wait && node; node = node->parent)
        if (node->details->ref == site->parent)
            return node;
    return frame->node;
}

void iflame_journal_add(const struct trace_site *site, trace_ref ref, uint64_t ns)
{
    const struct thread *thread = iflame_local.thread;
    struct breakdowns *breakdowns = &thread->tree->breakdowns;
    enum trace_activity activity = site->kind == TRACE_SITE_BLOCKED     ? TRACE_BLOCKED
                                   : site->kind == TRACE_SITE_PREEMPTED ? TRACE_PREEMPTED
                                                                        : TRACE_SAMPLED;
    bool is_wait = activity != TRACE_SAMPLED;
    const struct node *node = iflame_timing_is_on() ? node_of(thread, site, is_wait) : NULL;
    if (!node || node->details->depth == 0)
        return;
    struct piece piece = {.shared = {.at = iflame_local.bookkeeping_start, .place = ref},
                          .node = node,
                          .salt = thread->stack->salt};
    piece.shared.ticks[activity] = iflame_ticks_of(ns);
    if (is_wait) {
        piece.shared.inner = ref;
        piece.shared.inner_ticks = piece.shared.ticks[activity];
    } else if (site->kind == TRACE_SITE_SAMPLE) {
        piece.code = site->code;
        piece.address = (uint32_t)site->address;
    }
    /* A sample can be spared, but a wait that is missing would pass for running time. */
    if (!breakdowns->writer && iflame_journal_make_room(thread))
        append(breakdowns->journal, &piece);
    else if (is_wait && breakdowns->journal)
        defer(breakdowns->journal, &piece);
    else if (is_wait)
        lose_until(breakdowns, piece.shared.at);
}

static bool is_within(const struct thread *thread, const struct piece *piece, const struct span_of_call *call)
{
    return piece->salt == thread->stack->salt && piece->shared.at <= call->end;
}

bool iflame_journal_split(const struct thread *thread, struct span_of_call *call)
{
    struct journal *journal = thread->tree->breakdowns.journal;
    uint64_t blocked = 0, preempted = 0;
    for (const struct piece *piece = journal ? first_after(journal, call->start) : NULL;
         journal && piece < end_of(journal); piece++) {
        if (is_within(thread, piece, call)) {
            blocked += piece->shared.ticks[TRACE_BLOCKED];
            preempted += piece->shared.ticks[TRACE_PREEMPTED];
        }
    }
    uint64_t *ticks = call->ticks;
    ticks[TRACE_BLOCKED] = iflame_smaller(blocked, ticks[TRACE_WHOLE]);
    ticks[TRACE_PREEMPTED] = iflame_smaller(preempted, ticks[TRACE_WHOLE] - ticks[TRACE_BLOCKED]);
    ticks[TRACE_RUNNING] = ticks[TRACE_WHOLE] - ticks[TRACE_BLOCKED] - ticks[TRACE_PREEMPTED];
    return call->start > thread->tree->breakdowns.lost_until && call->start >= thread->stack->moved_at;
}

struct digest iflame_journal_digest(const struct thread *thread, const struct span_of_call *call)
{
    struct journal *journal = thread->tree->breakdowns.journal;
    struct digest digest = empty_digest(journal, call->node->details->depth);
    for (const struct piece *piece = first_after(journal, call->start); piece < end_of(journal); piece++)
        if (is_within(thread, piece, call))
            iflame_digest_add(&digest, piece);
    return digest;
}

void iflame_journal_close(const struct thread *thread, const struct span_of_call *call)
{
    struct journal *journal = thread->tree->breakdowns.journal;
    const uint64_t *ticks = call->ticks;
    struct trace_piece whole = {.at = call->end,
                                .ticks = {ticks[TRACE_RUNNING], ticks[TRACE_BLOCKED], ticks[TRACE_PREEMPTED]},
                                .place = call->node->details->ref};
    iflame_breakdown_begin_change(&journal->shared);
    struct piece *from = first_after(journal, call->start), *to = from;
    for (; from < end_of(journal) && from->shared.at <= call->end; from++) {
        if (is_within(thread, from, call))
            iflame_piece_take_inner(&whole, &from->shared);
        else
            *to++ = *from;
    }
    if (whole.inner_ticks <= ticks[TRACE_WHOLE] / 2) {
        whole.inner = whole.place;
        whole.inner_ticks = ticks[TRACE_WHOLE];
    }
    move_rest(journal, to + 1, from);
    *to = (struct piece){.shared = whole, .node = call->node, .salt = thread->stack->salt};
    iflame_breakdown_end_change(&journal->shared);
}
