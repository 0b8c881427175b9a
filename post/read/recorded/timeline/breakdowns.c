/* Turns the pieces of one call's time into its breakdown. Waits and long timed callees were measured. The
 * running time that they leave is divided by the call's samples. */
#include "post/read/recorded/timeline/timeline.h"

#include <math.h>

_Static_assert((int)FIGURE_RUNNING == TRACE_RUNNING && (int)FIGURE_BLOCKED == TRACE_BLOCKED &&
                   (int)FIGURE_PREEMPTED == TRACE_PREEMPTED && (int)FIGURE_WHOLE == TRACE_WHOLE,
               "one index serves for both");

/* Where samples are rarer than this, something has kept them away, and the rest of the time stays unknown. */
enum { MOST_PERIODS_PER_SAMPLE = 2 };

/* More than the runtime keeps for a call, so that a damaged record cannot take long. */
enum { MOST_PIECES = 256 };

/* A piece whose places are the thread's paths, or MAP_ABSENT. */
struct placed_piece {
    struct trace_piece record;
    uint32_t path, inner_path;
};

struct call_pieces {
    struct placed_piece items[MOST_PIECES + 1];
    uint32_t count;
};

static void place_pieces(struct call_pieces *pieces, const struct thread_import *thread,
                         const struct breakdown_entry *entry, uint64_t after_ticks)
{
    pieces->count = 0;
    for (uint32_t i = 0; i < least_number(entry->record.count, MOST_PIECES); i++) {
        const struct trace_piece *piece = &entry->pieces[i];
        if (piece->at > after_ticks)
            pieces->items[pieces->count++] =
                (struct placed_piece){*piece, piece->place ? find_path(thread, piece->place) : MAP_ABSENT,
                                      piece->inner ? find_path(thread, piece->inner) : MAP_ABSENT};
    }
}

/* The path's ancestor at `depth`, or 0 if it is not that deep. Depth holds when a call changes its labels. */
static uint32_t path_at_depth(const struct thread_import *thread, uint32_t path, uint32_t depth)
{
    uint32_t own_depth = 0;
    for (uint32_t at = path; at; at = thread->times[at].parent)
        own_depth++;
    for (; own_depth > depth; own_depth--)
        path = thread->times[path].parent;
    return own_depth == depth ? path : 0;
}

static struct callee_time *callee_with(struct breakdown *breakdown, uint32_t frame)
{
    struct callee_time *callee = breakdown->callees;
    while (callee < breakdown->callees + breakdown->callee_count && callee->frame != frame)
        callee++;
    breakdown->callee_count += callee == breakdown->callees + breakdown->callee_count;
    callee->frame = frame;
    return callee;
}

/* The runtime charges preemption to the innermost open call, and library calls and brief functions are none.
 * So they share that call's own preempted time, by how long they ran. */
static void share_preemption(struct breakdown *breakdown, const double *frameless_ns)
{
    struct callee_time *self = NULL;
    double all_ns = 0;
    for (uint32_t i = 0; i < breakdown->callee_count; i++) {
        self = breakdown->callees[i].frame == ROOT_FRAME ? &breakdown->callees[i] : self;
        all_ns += frameless_ns[i];
    }
    if (!self || all_ns <= 0)
        return;
    uint64_t *own = self->figures.ns, preempted_ns = own[FIGURE_PREEMPTED];
    own[FIGURE_WHOLE] -= preempted_ns;
    own[FIGURE_PREEMPTED] = 0;
    for (uint32_t i = 0; i < breakdown->callee_count; i++)
        figures_add(&breakdown->callees[i].figures, FIGURE_PREEMPTED,
                    scale_number(preempted_ns, frameless_ns[i] / all_ns));
}

/* `frameless_ns` has, for each callee, the running time that share_preemption() goes by. `scales` turns each
 * of a piece's figures into nanoseconds. */
static void add_piece(const struct timeline_import *import, struct breakdown *breakdown,
                      const struct placed_piece *piece, uint32_t callee_depth, const double *scales,
                      double *frameless_ns)
{
    const struct thread_import *thread = import->thread;
    uint32_t path = path_at_depth(thread, piece->path, callee_depth);
    struct callee_time *callee = callee_with(breakdown, path ? thread->paths[path].frame : ROOT_FRAME);
    for (int i = 0; i < TRACE_FIGURES; i++)
        figures_add(&callee->figures, i == TRACE_SAMPLED ? FIGURE_RUNNING : i,
                    scale_number(piece->record.ticks[i], scales[i]));
    uint64_t sampled_ns = scale_number(piece->record.ticks[TRACE_SAMPLED], scales[TRACE_SAMPLED]);
    saturating_add_to(&breakdown->sampled_ns, sampled_ns);
    if (!path || !thread->paths[path].slot || thread->times[path].counting == BY_COUNTER)
        frameless_ns[callee - breakdown->callees] += (double)sampled_ns;
    if (!path || piece->inner_path == MAP_ABSENT ||
        !path_at_depth(thread, piece->inner_path, callee_depth + 1))
        return;
    uint32_t frame = thread->paths[piece->inner_path].frame;
    uint64_t ns = ticks_to_ns(import->trace, piece->record.inner_ticks);
    if (frame == callee->inner_frame) {
        saturating_add_to(&callee->inner_ns, ns);
    } else if (ns > callee->inner_ns && frame != callee->frame) {
        callee->inner_frame = frame;
        callee->inner_ns = ns;
    }
}

static const struct breakdown *explain(const struct timeline_import *import, uint32_t path, uint64_t ticks,
                                       const struct call_pieces *pieces)
{
    uint64_t sums[TRACE_FIGURES] = {0};
    for (uint32_t i = 0; i < pieces->count; i++)
        for (int j = 0; j < TRACE_FIGURES; j++)
            saturating_add_to(&sums[j], pieces->items[i].record.ticks[j]);

    struct breakdown *breakdown = arena_allocate(import->arena, 1, sizeof(*breakdown));
    breakdown->is_split_estimated = import->thread->record->samplers & TRACE_SAMPLER_TIMER;
    breakdown->callees = arena_allocate(import->arena, pieces->count, sizeof(*breakdown->callees));
    /* The clocks can disagree a little, so each kind of time gets no more than the surer ones leave. */
    static const int by_certainty[] = {TRACE_BLOCKED, TRACE_PREEMPTED, TRACE_RUNNING, TRACE_SAMPLED};
    double scales[TRACE_FIGURES];
    uint64_t left_ns = ticks_to_ns(import->trace, ticks);
    for (size_t i = 0; i < COUNT_OF(by_certainty); i++) {
        int kind = by_certainty[i];
        uint64_t ns = ticks_to_ns(import->trace, sums[kind]);
        ns = least_number(saturating_multiply(ns, kind == TRACE_SAMPLED ? MOST_PERIODS_PER_SAMPLE : 1),
                          left_ns);
        scales[kind] = (double)ns / fmax((double)sums[kind], 1);
        if (kind != TRACE_SAMPLED)
            figures_add(&breakdown->figures, kind, kind == TRACE_RUNNING ? left_ns : ns);
        left_ns -= ns;
    }
    double frameless_ns[COUNT_OF(pieces->items)] = {0};
    for (uint32_t i = 0; i < pieces->count; i++)
        if (pieces->items[i].path != MAP_ABSENT)
            add_piece(import, breakdown, &pieces->items[i], import->timeline->paths[path].depth + 1, scales,
                      frameless_ns);
    share_preemption(breakdown, frameless_ns);
    return breakdown;
}

const struct breakdown *explain_call(const struct timeline_import *import, uint32_t path,
                                     const struct breakdown_entry *entry)
{
    struct call_pieces pieces;
    place_pieces(&pieces, import->thread, entry, 0);
    return thread_is_sampled(import->thread) ? explain(import, path, entry->record.call.ticks, &pieces)
                                             : NULL;
}

const struct breakdown *explain_open_call(const struct timeline_import *import, uint32_t path,
                                          struct trace_slow_call call)
{
    const struct thread_import *thread = import->thread;
    const struct breakdown_entry *journal = thread->entry->breakdowns;
    while (journal && journal->record.node)
        journal = journal->next;
    struct call_pieces pieces = {0};
    if (journal && journal->pieces && call.start_ticks > journal->record.lost_until)
        place_pieces(&pieces, thread, journal, call.start_ticks);
    else if (journal || thread->record->waited_ticks) /* a thread that has never waited may need no journal */
        return NULL;
    uint64_t waiting = least_number(thread->open_wait_ticks, call.ticks);
    uint32_t waiter = thread->open_wait_path;
    if (waiting)
        pieces.items[pieces.count++] = (struct placed_piece){
            {.ticks[TRACE_BLOCKED] = waiting, .inner_ticks = waiting}, waiter ? waiter : MAP_ABSENT, waiter};
    return thread_is_sampled(thread) ? explain(import, path, call.ticks, &pieces) : NULL;
}
