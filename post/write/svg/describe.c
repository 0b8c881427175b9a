#include "post/write/svg/describe.h"

#include "post/support/numbers.h"
#include "post/write/svg/colours.h"
#include "post/write/svg/font.h"

/* The node that is being described. In an inverted view its total is that of the callee at the head of its
 * path. */
struct subject {
    const struct view *view;
    uint32_t node;
    const struct measures *own;
    struct measures total;
    bool is_function;
    bool is_caller; /* a function below the top of an inverted view */
};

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

/* Follows a share, so it starts with a separator. Empty if there is no interval. */
static struct number interval_text(struct share share)
{
    if (!share.has_interval)
        return (struct number){""};
    return print_number(", 95%%: %s", format_interval(thousandths(share.low), thousandths(share.high)).text);
}

/* Adds no row for 0. */
static void describe_count(struct look *look, const char *term, uint64_t count)
{
    if (count)
        add_tooltip_row(look, term, "%s", format_count(count).text);
}

static struct number format_ratio(uint64_t calls, uint64_t parent_calls)
{
    double ratio = (double)calls / (double)parent_calls;
    uint64_t remainder = calls % parent_calls;
    if (remainder == 0 || ratio >= 1000)
        return format_count(calls / parent_calls + (remainder > parent_calls / 2));
    return ratio >= 0.01 ? print_number("%.*f", ratio < 10 ? 2 : 1, ratio) : print_number("<0.01");
}

static bool is_partly_counted(const struct subject *subject)
{
    return (subject->view->settings.inverted ? &subject->total : subject->own)->marks & MARK_UNINSTRUMENTED;
}

static void describe_calls(struct look *look, const struct subject *subject)
{
    const struct view *view = subject->view;
    uint64_t parent_calls;
    if (look->has_calls) {
        add_tooltip_row(look, "calls", "%s%s", format_count(look->calls).text,
                        view_uninstrumented(view, subject->node) ? ", of uninstrumented code"
                        : is_partly_counted(subject)             ? ", and others not counted"
                                                                 : "");
        if (view_calls(view, view->nodes[subject->node].parent, &parent_calls) && parent_calls)
            add_tooltip_row(look, "per parent call", "%s", format_ratio(look->calls, parent_calls).text);
    }
    if (!look->has_calls && view_uninstrumented(view, subject->node))
        add_tooltip_row(look, "calls", "not counted: seen only by samples");
    uint64_t within = subject->total.values[METRIC_CALLS];
    if (measures_know(&subject->total, METRIC_CALLS) &&
        (subject->is_caller || !subject->is_function || view->settings.weight->metric == METRIC_CALLS))
        add_tooltip_row(look, subject->is_caller ? "calls it leads to" : "calls within", "%s (%s)",
                        format_count(within).text, format_share(within, view_sum(view, METRIC_CALLS)).text);
}

static void describe_weight_share(struct look *look, const struct view *view, const char *term,
                                  uint64_t value)
{
    add_tooltip_row(look, term, "%s (%s)", format_weight(view->settings.weight, (double)value).text,
                    format_share(value, view->places[ROOT_NODE].total_weight).text);
}

/* For a weight that replaces time. */
static void describe_quantity(struct look *look, struct arena *arena, const struct subject *subject)
{
    const struct view *view = subject->view;
    const struct weight *weight = view->settings.weight;
    uint64_t total = view->places[subject->node].total_weight;
    describe_weight_share(look, view, font_cut(arena, weight->meaning, LONGEST_TEXT_COLUMNS), total);
    if (!view->settings.inverted && measures_know(subject->own, weight->metric))
        describe_weight_share(look, view, "of that, its own", view_self_weight(view, subject->node));
    if (look->calls && (weight_is_charged(weight) || !is_partly_counted(subject)))
        add_tooltip_row(look, "per call", "%s",
                        format_weight(weight, (double)total / (double)look->calls).text);
    if (weight_is_of_heap(weight) && weight->unit == UNIT_BYTES)
        describe_count(look, "allocations", subject->total.values[METRIC_ALLOC_COUNT]);
}

static void describe_time(struct look *look, const struct view *view, const char *term, uint64_t ns,
                          const char *sign, struct share share)
{
    add_tooltip_row(look, term, "%s%s (%s%s%s)", sign, format_duration((double)ns).text,
                    format_share(ns, view_sum(view, METRIC_SELF_NS)).text,
                    view_is_open_ended(view, METRIC_SELF_NS) ? " of the known time" : "",
                    interval_text(share).text);
}

static void describe_part(struct look *look, const struct subject *subject, const char *term,
                          enum metric metric)
{
    const struct measures *total = &subject->total;
    uint64_t ns = total->values[metric];
    if (ns && measures_know(total, METRIC_CPU_NS))
        add_tooltip_row(look, term, "%s%s (%s of that)",
                        inexact_signs(false, total_is_estimated(subject->view, subject->node, metric)),
                        format_duration((double)ns).text,
                        format_share(ns, total->values[METRIC_SELF_NS]).text);
}

/* The calls that its total time is of, or 0 where calls and time do not belong together. */
static uint64_t count_timed_calls(const struct look *look, const struct subject *subject)
{
    bool lacks_samples =
        subject->view->places[subject->node].sampled && !subject->total.values[METRIC_SELF_NS];
    if (!subject->is_function || subject->own->marks & (MARK_PARTLY_TIMED | MARK_COUNTED_APART) ||
        is_partly_counted(subject) || lacks_samples)
        return 0;
    return subject->view->settings.inverted ? subject->total.values[METRIC_CALLS] : look->calls;
}

/* Returns the colour of its time per call. */
static unsigned describe_times(struct look *look, const struct subject *subject)
{
    const struct view *view = subject->view;
    const struct measures *own = subject->own;
    const struct measures *total = &subject->total;
    uint32_t node = subject->node;
    uint64_t ns = total->values[METRIC_SELF_NS];
    bool is_self = view->settings.inverted && subject->is_function;
    const char *term = !is_self ? "total" : subject->is_caller ? "self it leads to" : "self";
    const char *sign = inexact_signs(node == ROOT_NODE ? view_is_open_ended(view, METRIC_SELF_NS)
                                                       : total->marks & MARK_LAST_SEEN,
                                     view->places[node].estimated || own->marks & MARK_PARTLY_TIMED);
    describe_time(look, view, term, ns, sign, total_share_of(view, node, METRIC_SELF_NS));
    describe_part(look, subject, "running", METRIC_CPU_NS);
    describe_part(look, subject, "blocked", METRIC_BLOCKED_NS);
    describe_part(look, subject, "preempted", METRIC_PREEMPTED_NS);
    if (!view->settings.inverted && measures_know(own, METRIC_SELF_NS))
        describe_time(look, view, "self", own->values[METRIC_SELF_NS],
                      inexact_signs(look->last_seen, own->marks & (MARK_SELF_ESTIMATED | MARK_PARTLY_TIMED)),
                      share_of(view, own, own->marks & MARK_SELF_SAMPLED, METRIC_SELF_NS));

    uint64_t calls = count_timed_calls(look, subject);
    if (!calls)
        return NO_COLOUR;
    double per_call = (double)ns / (double)calls;
    add_tooltip_row(look, is_self ? "self per call" : "time per call", "%s%s", sign,
                    format_duration(per_call).text);
    return heat_colour(per_call);
}

static void describe_samples(struct look *look, const struct subject *subject)
{
    const struct view *view = subject->view;
    const struct weight *weight = view->settings.weight;
    struct share width = width_share(view, subject->node);
    look->uncertain = width.uncertain;
    if (measures_know(&subject->total, METRIC_SAMPLES))
        add_tooltip_row(look, "samples", "%s%s", format_count(subject->total.values[METRIC_SAMPLES]).text,
                        width.uncertain ? ", too few to be sure of its width" : "");
    if (weight->metric != METRIC_SELF_NS && weight->metric != METRIC_CALLS && !weight_replaces_time(weight))
        add_tooltip_row(
            look, "width", "%s of all %s%s",
            format_share(view->places[subject->node].total_weight, view_sum(view, weight->metric)).text,
            weight->meaning, interval_text(width).text);
}

/* Returns whether a call is still open. An inverted view keeps a function's measures at the far ends of the
 * paths that it heads. */
static bool describe_endings(struct look *look, const struct subject *subject)
{
    static const struct measures none;
    const struct measures *counted = subject->view->settings.inverted ? &subject->total : subject->own;
    const uint64_t *counts = (look->has_calls ? counted : &none)->values;
    describe_count(look, "left by a jump", counts[METRIC_JUMPS]);
    describe_count(look, "still open", counts[METRIC_OPEN]);
    describe_count(look, "left by a jump or open", counts[METRIC_UNDECIDED]);
    if (look->last_seen)
        add_tooltip_row(look, "last seen", "here, for an unknown time");
    describe_count(look, "folded from deeper", counts[METRIC_FOLDED]);
    return counts[METRIC_OPEN] != 0;
}

static bool was_last_seen_in(const struct subject *subject)
{
    const struct view *view = subject->view;
    if (!view->settings.inverted)
        return subject->own->marks & MARK_LAST_SEEN;
    return subject->node != ROOT_NODE && !frame_kind_is_heading(view_frame(view, subject->node)->kind) &&
           view_is_top(view, subject->node) && subject->total.marks & MARK_LAST_SEEN;
}

static double drawn_wait(const struct subject *subject, enum metric metric)
{
    const uint64_t *total = subject->total.values;
    return draws_wait(subject->view, metric)
               ? (double)total[metric] / (double)greatest_number(total[METRIC_SELF_NS], 1)
               : 0;
}

void describe_frame(struct look *look, struct arena *arena, const struct flame_graph *graph, uint32_t node)
{
    const struct view *view = graph->outline.view;
    const struct frame *frame = view_frame(view, node);
    const struct subject subject = {
        .view = view,
        .node = node,
        .own = &view->nodes[node].measures,
        .total = view_total(view, node),
        .is_function = frame_is_function(frame),
        .is_caller = view->settings.inverted && frame_is_function(frame) && !view_is_top(view, node),
    };
    uint64_t calls;
    look->has_calls = view_calls(view, node, &calls);
    look->calls = look->has_calls ? calls : 0;
    look->last_seen = was_last_seen_in(&subject);
    look->blocked = drawn_wait(&subject, METRIC_BLOCKED_NS);
    look->preempted = drawn_wait(&subject, METRIC_PREEMPTED_NS);

    describe_calls(look, &subject);
    if (weight_replaces_time(view->settings.weight))
        describe_quantity(look, arena, &subject);
    unsigned heat = NO_COLOUR;
    if (measures_know(&subject.total, METRIC_SELF_NS))
        heat = describe_times(look, &subject);
    else if (!weight_replaces_time(view->settings.weight) && !view->summary.is_imported)
        add_tooltip_row(look, "time", "not recorded");
    describe_samples(look, &subject);
    bool is_open = describe_endings(look, &subject);

    look->has_time_per_call = heat != NO_COLOUR;
    snprintf(look->classes, sizeof(look->classes), "c%u t%u%s%s", name_colour(frame), heat,
             view_uninstrumented(view, node) ? " uninstrumented" : "", is_open ? " open" : "");
}
