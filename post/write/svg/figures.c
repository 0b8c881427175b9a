#include "post/write/svg/figures.h"

#include "post/support/hash.h"
#include "post/support/numbers.h"

#include <string.h>

unsigned name_colour(const struct frame *frame)
{
    if (frame->kind == FRAME_ZONE)
        return ZONE_COLOUR;
    if (!frame_is_function(frame))
        return frame->kind == FRAME_LINE ? LINE_COLOUR : NO_COLOUR;
    return (unsigned)(hash_text(frame->name, 0) % NAME_COLOURS);
}

double heat_limit_ns(unsigned heat)
{
    static const double limits[HEAT_COLOURS - 1] = {1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
    return limits[heat];
}

static uint64_t calls_timed(const struct view *view, const struct figures *figures)
{
    return view->settings.inverted ? figures->calls_within : figures->calls;
}

double time_per_call(const struct view *view, const struct figures *figures)
{
    return (double)figures->total_ns / (double)calls_timed(view, figures);
}

static unsigned heat_of(const struct view *view, uint32_t node, const struct figures *figures)
{
    if (!frame_is_function(view_frame(view, node)) || !(figures->flags & HAS_TOTAL) ||
        calls_timed(view, figures) == 0 || view->nodes[node].measures.marks & MARK_PARTLY_TIMED)
        return NO_COLOUR;
    const struct place *place = &view->places[node];
    uint16_t marks = view->settings.inverted ? place->marks : view->nodes[node].measures.marks;
    if ((marks & MARK_UNINSTRUMENTED) || (place->sampled && figures->total_ns == 0))
        return NO_COLOUR;
    unsigned heat = 0;
    while (heat < HEAT_COLOURS - 1 && time_per_call(view, figures) >= heat_limit_ns(heat))
        heat++;
    return heat;
}

/* An inverted view keeps a function's measures at the far ends of the paths that it heads. */
static void count_endings(const struct view *view, uint32_t node, struct figures *figures)
{
    uint32_t end = view->settings.inverted ? view->places[node].end : node + 1;
    for (; node < end; node++) {
        const uint64_t *values = view->nodes[node].measures.values;
        figures->jumps = saturating_add(figures->jumps, values[METRIC_JUMPS]);
        figures->open = saturating_add(figures->open, values[METRIC_OPEN]);
        figures->undecided = saturating_add(figures->undecided, values[METRIC_UNDECIDED]);
        figures->folded = saturating_add(figures->folded, values[METRIC_FOLDED]);
    }
}

/* The whole is certain to be 100% of itself. */
static struct share total_share_of(const struct view *view, uint32_t node, enum metric metric)
{
    const struct measures total = view_total(view, node);
    return node == ROOT_NODE ? (struct share){0} : share_of(view, &total, view->places[node].sampled, metric);
}

struct share width_share(const struct view *view, uint32_t node)
{
    return total_share_of(view, node, view->settings.weight->metric);
}

bool draws_wait(const struct view *view, enum metric metric)
{
    return view->settings.weight->metric == METRIC_SELF_NS && view_shows_wait(view, metric);
}

bool lacks_times(const struct view *view)
{
    return !weight_replaces_time(view->settings.weight) && !view->summary.is_imported;
}

static struct interval interval_of(struct share share)
{
    return share.has_interval ? (struct interval){thousandths(share.low), thousandths(share.high) + 1}
                              : (struct interval){0};
}

static void add_sampling(const struct view *view, uint32_t node, const struct measures *total,
                         struct figures *figures)
{
    const struct measures *own = &view->nodes[node].measures;
    struct share width = width_share(view, node);
    figures->cpu_ns = total->values[METRIC_CPU_NS];
    figures->blocked_ns = total->values[METRIC_BLOCKED_NS];
    figures->preempted_ns = total->values[METRIC_PREEMPTED_NS];
    figures->samples = total->values[METRIC_SAMPLES];
    figures->total_interval = interval_of(total_share_of(view, node, METRIC_SELF_NS));
    if (figures->flags & HAS_SELF)
        figures->self_interval =
            interval_of(share_of(view, own, own->marks & MARK_SELF_SAMPLED, METRIC_SELF_NS));
    if (view->settings.weight->metric != METRIC_SELF_NS)
        figures->weight_interval = interval_of(width);

    const struct measures *counted = view->settings.inverted ? total : own;
    figures->flags |=
        (measures_know(total, METRIC_CPU_NS) ? HAS_SPLIT : 0) |
        (measures_know(total, METRIC_SAMPLES) ? HAS_SAMPLES : 0) |
        (view_uninstrumented(view, node) ? UNINSTRUMENTED : 0) |
        ((figures->flags & HAS_CALLS) && (counted->marks & MARK_UNINSTRUMENTED) ? PARTLY_COUNTED : 0) |
        (width.uncertain ? UNCERTAIN : 0);
}

static void add_weight(const struct view *view, uint32_t node, struct figures *figures)
{
    const struct weight *weight = view->settings.weight;
    if (!weight_replaces_time(weight))
        return;
    if (!view->settings.inverted && measures_know(&view->nodes[node].measures, weight->metric)) {
        figures->flags |= HAS_SELF_WEIGHT;
        figures->self_weight = view_self_weight(view, node);
    }
    if (figures->calls && (weight_is_of_heap(weight) || !(figures->flags & PARTLY_COUNTED)))
        figures->flags |= HAS_WEIGHT_PER_CALL;
    if (weight_is_of_heap(weight) && weight->unit == UNIT_BYTES)
        figures->allocations = view_total_value(view, node, METRIC_ALLOC_COUNT);
}

struct figures figures_of(const struct view *view, uint32_t node)
{
    const struct place *place = &view->places[node];
    const struct measures *measures = &view->nodes[node].measures;
    const struct measures total = view_total(view, node);
    struct figures figures = {.calls_within = total.values[METRIC_CALLS],
                              .total_ns = total.values[METRIC_SELF_NS]};
    uint64_t calls;
    if (view_calls(view, node, &calls)) {
        figures.flags |= HAS_CALLS;
        figures.calls = calls;
        count_endings(view, node, &figures);
    }
    if (measures_know(&total, METRIC_SELF_NS))
        figures.flags |= HAS_TOTAL;
    if (place->estimated || measures->marks & MARK_PARTLY_TIMED)
        figures.flags |= TOTAL_ESTIMATED;
    if (!view->settings.inverted && measures_know(measures, METRIC_SELF_NS)) {
        figures.flags |= HAS_SELF;
        figures.self_ns = measures->values[METRIC_SELF_NS];
    }
    if (measures->marks & (MARK_SELF_ESTIMATED | MARK_PARTLY_TIMED))
        figures.flags |= SELF_ESTIMATED;
    if (measures_know(&total, METRIC_CALLS))
        figures.flags |= HAS_CALLS_WITHIN;
    if (view->settings.inverted && frame_is_function(view_frame(view, node)) && !view_is_top(view, node))
        figures.flags |= IS_CALLER;
    if (node == ROOT_NODE ? view_is_open_ended(view, METRIC_SELF_NS) : total.marks & MARK_LAST_SEEN)
        figures.flags |= OPEN_ENDED;
    bool heads_inverted_path =
        node != ROOT_NODE && !frame_kind_is_heading(view_frame(view, node)->kind) && view_is_top(view, node);
    if (view->settings.inverted ? heads_inverted_path && (total.marks & MARK_LAST_SEEN)
                                : measures->marks & MARK_LAST_SEEN)
        figures.flags |= LAST_SEEN;
    add_sampling(view, node, &total, &figures);
    add_weight(view, node, &figures);
    figures.heat = heat_of(view, node, &figures);
    return figures;
}
