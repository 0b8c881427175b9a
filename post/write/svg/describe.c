#include "post/write/svg/describe.h"

#include "post/model/names.h"
#include "post/support/numbers.h"
#include "post/write/svg/font.h"
#include "post/write/svg/xml.h"

#include <string.h>

/* A longer name heads its tooltip without its template arguments. */
enum { HEADING_COLUMNS = 80 };

void write_source(FILE *out, const struct frame *frame)
{
    const char *place = frame->kind == FRAME_ZONE ? "a zone" : frame->file ? frame->file : frame->module;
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
    fputc('\n', out);
    xml_write(out, term);
    fputs(": ", out);
    xml_write(out, value);
}

/* Follows a share, so it starts with a separator. Empty if there is no interval. */
static struct number interval_text(struct interval interval)
{
    struct number text = {{0}};
    if (interval.end)
        snprintf(text.text, sizeof(text.text), ", 95%%: %.20s",
                 format_interval(interval.low, interval.end - 1).text);
    return text;
}

static const char *signs(bool is_lower_bound, bool estimated)
{
    return is_lower_bound ? (estimated ? ">~" : ">") : (estimated ? "~" : "");
}

static void describe_time(FILE *out, const struct view *view, const char *term, uint64_t ns, const char *sign,
                          struct interval interval)
{
    write_row(out, term, "%s%s (%s%s%s)", sign, format_duration((double)ns).text,
              format_share(ns, view_sum(view, METRIC_SELF_NS)).text,
              view_is_open_ended(view, METRIC_SELF_NS) ? " of the known time" : "",
              interval_text(interval).text);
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
        write_row(out, "calls", "%s%s", format_count(figures->calls).text,
                  figures->flags & PARTLY_COUNTED ? ", and others not counted" : "");
        if (view_calls(view, view->nodes[node].parent, &parent_calls) && parent_calls)
            describe_ratio(out, figures->calls, parent_calls);
    }
    if (figures->flags & UNINSTRUMENTED)
        write_row(out, "calls", "not counted: seen only by samples");
    bool is_caller = figures->flags & IS_CALLER;
    if ((figures->flags & HAS_CALLS_WITHIN) &&
        (is_caller || !is_function || view->settings.weight->metric == METRIC_CALLS)) {
        write_row(out, is_caller ? "calls it leads to" : "calls within", "%s (%s)",
                  format_count(figures->calls_within).text,
                  format_share(figures->calls_within, view_sum(view, METRIC_CALLS)).text);
    }
}

static void describe_split(FILE *out, const struct figures *figures)
{
    const struct {
        const char *term;
        uint64_t ns;
    } parts[] = {
        {"running", figures->cpu_ns}, {"blocked", figures->blocked_ns}, {"preempted", figures->preempted_ns}};
    for (size_t i = 0; (figures->flags & HAS_SPLIT) && i < COUNT_OF(parts); i++)
        if (parts[i].ns)
            write_row(out, parts[i].term, "%s (%s of that)", format_duration((double)parts[i].ns).text,
                      format_share(parts[i].ns, figures->total_ns).text);
}

static void describe_samples(FILE *out, const struct view *view, uint32_t node, const struct figures *figures)
{
    const struct weight *weight = view->settings.weight;
    if (figures->flags & HAS_SAMPLES)
        write_row(out, "samples", "%s%s", format_count(figures->samples).text,
                  figures->flags & UNCERTAIN ? ", too few to settle its width" : "");
    if (weight->metric != METRIC_SELF_NS && weight->metric != METRIC_CALLS && !weight_replaces_time(weight))
        write_row(out, "width", "%s of all %s%s",
                  format_share(view->places[node].total_weight, view_sum(view, weight->metric)).text,
                  weight->meaning, interval_text(figures->weight_interval).text);
}

static void describe_times(FILE *out, const struct view *view, uint32_t node, const struct figures *figures)
{
    bool own_time = view->settings.inverted && frame_is_function(view_frame(view, node));
    const char *total_term = !own_time ? "total" : figures->flags & IS_CALLER ? "self it leads to" : "self";
    if (!(figures->flags & HAS_TOTAL)) {
        if (lacks_times(view))
            write_row(out, "time", "not recorded");
        return;
    }
    const char *total_sign = signs(figures->flags & OPEN_ENDED, figures->flags & TOTAL_ESTIMATED);
    describe_time(out, view, total_term, figures->total_ns, total_sign, figures->total_interval);
    describe_split(out, figures);
    if (figures->flags & HAS_SELF)
        describe_time(out, view, "self", figures->self_ns,
                      signs(figures->flags & LAST_SEEN, figures->flags & SELF_ESTIMATED),
                      figures->self_interval);
    if (figures->heat != NO_COLOUR) {
        write_row(out, own_time ? "self per call" : "time per call", "%s%s", total_sign,
                  format_duration(time_per_call(view, figures)).text);
    }
}

static void describe_count(FILE *out, const char *term, uint64_t count)
{
    if (count)
        write_row(out, term, "%s", format_count(count).text);
}

static void describe_weight_share(FILE *out, const struct view *view, const char *term, uint64_t value)
{
    write_row(out, term, "%s (%s)", format_weight(view->settings.weight, (double)value).text,
              format_share(value, view->places[ROOT_NODE].total_weight).text);
}

static void describe_width(FILE *out, const struct view *view, uint32_t node, const struct figures *figures)
{
    const struct weight *weight = view->settings.weight;
    uint64_t total = view->places[node].total_weight;
    if (!weight_replaces_time(weight))
        return;
    describe_weight_share(out, view, weight->meaning, total);
    if (figures->flags & HAS_SELF_WEIGHT)
        describe_weight_share(out, view, "of that, its own", figures->self_weight);
    if (figures->flags & HAS_WEIGHT_PER_CALL)
        write_row(out, "per call", "%s", format_weight(weight, (double)total / (double)figures->calls).text);
    describe_count(out, "allocations", figures->allocations);
}

void describe_frame(FILE *out, const struct view *view, uint32_t node, const struct figures *figures)
{
    const struct frame *frame = view_frame(view, node);
    const char *name = view_name(view, node);
    struct arena arena = {0};
    const char *heading = font_columns(name) > HEADING_COLUMNS ? shorten_name(&arena, name) : name;
    xml_write(out, heading);
    describe_calls(out, view, node, figures);
    describe_width(out, view, node, figures);
    describe_times(out, view, node, figures);
    describe_samples(out, view, node, figures);
    describe_count(out, "left by a jump", figures->jumps);
    describe_count(out, "still open", figures->open);
    describe_count(out, "left by a jump or open", figures->undecided);
    if (figures->flags & LAST_SEEN)
        write_row(out, "last seen", "here, for an unknown time");
    describe_count(out, "folded from deeper", figures->folded);
    if (frame->file || frame->module || frame->kind == FRAME_ZONE) {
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
