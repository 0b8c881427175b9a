#include "post/write/svg/figures.h"

#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/write/svg/font.h"
#include "post/write/svg/xml.h"

#include <string.h>
#include <xxhash.h>

/* A longer name heads its tooltip without its template arguments. */
enum { HEADING_COLUMNS = 80 };

unsigned name_colour(const struct frame *frame)
{
    if (!frame_is_function(frame))
        return NO_COLOUR;
    return (unsigned)(XXH3_64bits(frame->name, strlen(frame->name)) % NAME_COLOURS);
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

static double time_per_call(const struct view *view, const struct figures *figures)
{
    return (double)figures->total_ns / (double)calls_timed(view, figures);
}

static unsigned heat_of(const struct view *view, uint32_t node, const struct figures *figures)
{
    if (!frame_is_function(view_frame(view, node)) || !(figures->flags & HAS_TOTAL) ||
        calls_timed(view, figures) == 0 || view->nodes[node].measures.marks & MARK_PARTLY_TIMED)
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
        figures->folded = saturating_add(figures->folded, values[METRIC_FOLDED]);
    }
}

struct figures figures_of(const struct view *view, uint32_t node)
{
    const struct place *place = &view->places[node];
    const struct measures *measures = &view->nodes[node].measures;
    struct figures figures = {.calls_within = place->total.values[METRIC_CALLS],
                              .total_ns = place->total.values[METRIC_SELF_NS]};
    uint64_t calls;
    if (view_calls(view, node, &calls)) {
        figures.flags |= HAS_CALLS;
        figures.calls = calls;
        count_endings(view, node, &figures);
    }
    if (measures_know(&place->total, METRIC_SELF_NS))
        figures.flags |= HAS_TOTAL;
    if (place->estimated || measures->marks & MARK_PARTLY_TIMED)
        figures.flags |= TOTAL_ESTIMATED;
    if (!view->settings.inverted && measures_know(measures, METRIC_SELF_NS)) {
        figures.flags |= HAS_SELF;
        figures.self_ns = measures->values[METRIC_SELF_NS];
    }
    if (measures->marks & (MARK_SELF_ESTIMATED | MARK_PARTLY_TIMED))
        figures.flags |= SELF_ESTIMATED;
    figures.heat = heat_of(view, node, &figures);
    return figures;
}

void write_source(FILE *out, const struct frame *frame)
{
    const char *place = frame->file ? frame->file : frame->module;
    xml_write(out, place ? place : "");
    if (frame->file && frame->line)
        fprintf(out, ":%u", frame->line);
}

static PRINTF_FORMAT(3, 4) void write_row(FILE *out, const char *term, const char *format, ...)
{
    char value[3 * sizeof(struct number)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof(value), format, arguments);
    va_end(arguments);
    fprintf(out, "\n%s: ", term);
    xml_write(out, value);
}

static void describe_time(FILE *out, const struct view *view, const char *term, uint64_t ns, bool estimated)
{
    write_row(out, term, "%s%s (%s)", estimated ? "~" : "", format_duration((double)ns).text,
              format_share(ns, view_sum(view, METRIC_SELF_NS)).text);
}

static void describe_ratio(FILE *out, uint64_t calls, uint64_t parent_calls)
{
    const char *term = "per parent call";
    double ratio = (double)calls / (double)parent_calls;
    uint64_t remainder = calls % parent_calls;
    if (remainder == 0 || ratio >= 1000)
        write_row(out, term, "%s", format_count(calls / parent_calls + (remainder > parent_calls / 2)).text);
    else if (ratio >= 0.01)
        write_row(out, term, "%.*f", ratio < 10 ? 2 : 1, ratio);
    else
        write_row(out, term, "<0.01");
}

static void describe_calls(FILE *out, const struct view *view, uint32_t node, const struct figures *figures)
{
    bool is_function = frame_is_function(view_frame(view, node));
    uint64_t parent_calls;
    if (figures->flags & HAS_CALLS) {
        write_row(out, "calls", "%s", format_count(figures->calls).text);
        if (view_calls(view, view->nodes[node].parent, &parent_calls) && parent_calls)
            describe_ratio(out, figures->calls, parent_calls);
    }
    bool is_caller = view->settings.inverted && is_function && !(figures->flags & HAS_CALLS);
    if (view_knows(view, METRIC_CALLS) &&
        (is_caller || !is_function || view->settings.weight->metric == METRIC_CALLS)) {
        write_row(out, is_caller ? "calls it leads to" : "calls within", "%s (%s)",
                  format_count(figures->calls_within).text,
                  format_share(figures->calls_within, view_sum(view, METRIC_CALLS)).text);
    }
}

static void describe_times(FILE *out, const struct view *view, uint32_t node, const struct figures *figures)
{
    bool own_time = view->settings.inverted && frame_is_function(view_frame(view, node));
    const char *total_term = !own_time ? "total" : figures->flags & HAS_CALLS ? "self" : "self it leads to";
    if (!(figures->flags & HAS_TOTAL)) {
        write_row(out, "time", "not recorded");
        return;
    }
    describe_time(out, view, total_term, figures->total_ns, figures->flags & TOTAL_ESTIMATED);
    if (figures->flags & HAS_SELF)
        describe_time(out, view, "self", figures->self_ns, figures->flags & SELF_ESTIMATED);
    if (figures->heat != NO_COLOUR) {
        write_row(out, own_time ? "self per call" : "time per call", "%s%s",
                  figures->flags & TOTAL_ESTIMATED ? "~" : "",
                  format_duration(time_per_call(view, figures)).text);
    }
}

static void describe_count(FILE *out, const char *term, uint64_t count)
{
    if (count)
        write_row(out, term, "%s", format_count(count).text);
}

void describe_frame(FILE *out, const struct view *view, uint32_t node, const struct figures *figures)
{
    const struct frame *frame = view_frame(view, node);
    const char *name = view_name(view, node);
    struct arena arena = {0};
    const char *heading = font_columns(name) > HEADING_COLUMNS ? shorten_name(&arena, name) : name;
    xml_write(out, heading);
    describe_calls(out, view, node, figures);
    describe_times(out, view, node, figures);
    describe_count(out, "left by a jump", figures->jumps);
    describe_count(out, "still open", figures->open);
    describe_count(out, "folded from deeper", figures->folded);
    if (frame->file || frame->module) {
        fputs("\nsource: ", out);
        write_source(out, frame);
    }
    if (strcmp(heading, name) != 0) {
        fputs("\nin full: ", out);
        xml_write(out, name);
    }
    arena_deinit(&arena);
}

void describe_group(FILE *out, const struct view *view, uint32_t count, uint64_t weight)
{
    fprintf(out, "%s %s too narrow to draw", format_count(count).text, count == 1 ? "frame" : "frames");
    write_row(out, "share", "%s", format_share(weight, view->places[ROOT_NODE].total_weight).text);
}
