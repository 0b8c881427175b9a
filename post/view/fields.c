#include "post/view/fields.h"

#include <stdlib.h>
#include <string.h>

const struct field fields[FIELD_COUNT] = {
    [FIELD_NAME] = {"name", NULL},
    [FIELD_FILE] = {"source", NULL},
    [FIELD_CALLS] = {"calls", &weights[WEIGHT_CALLS]},
    [FIELD_TOTAL] = {"total", NULL},
    [FIELD_SELF] = {"self", NULL},
    [FIELD_MEAN] = {"mean", NULL},
    [FIELD_P50] = {"p50", NULL},
    [FIELD_P99] = {"p99", NULL},
    [FIELD_MAX] = {"max", NULL},
    [FIELD_CPU] = {"cpu", &weights[WEIGHT_CPU]},
    [FIELD_BLOCKED] = {"blocked", &weights[WEIGHT_BLOCKED]},
    [FIELD_PREEMPTED] = {"preempted", &weights[WEIGHT_PREEMPTED]},
    [FIELD_SAMPLES] = {"samples", &weights[WEIGHT_SAMPLES]},
    [FIELD_LABELS] = {"labels", NULL},
    [FIELD_AMOUNT] = {"amount", &weights[WEIGHT_AMOUNT]},
    [FIELD_ALLOC_BYTES] = {"alloc-bytes", &weights[WEIGHT_ALLOC_BYTES]},
    [FIELD_ALLOC_COUNT] = {"alloc-count", &weights[WEIGHT_ALLOC_COUNT]},
    [FIELD_LEAKED_BYTES] = {"leaked-bytes", &weights[WEIGHT_LEAKED_BYTES]},
    [FIELD_PEAK_BYTES] = {"peak-bytes", &weights[WEIGHT_PEAK_BYTES]},
    [FIELD_CONTENTION] = {"contention", &weights[WEIGHT_CONTENTION]},
};

struct value text_value(const char *text)
{
    return (struct value){.type = text ? VALUE_TEXT : VALUE_UNKNOWN, .text = text};
}

struct value integer_value(bool known, uint64_t number)
{
    return known ? (struct value){.type = VALUE_INTEGER, .integer = number} : (struct value){0};
}

struct value metric_value(const struct view *view, const struct measures *measures, enum metric metric)
{
    struct value value = integer_value(measures_know(measures, metric), measures->values[metric]);
    if (metric == METRIC_AMOUNT && value.type != VALUE_UNKNOWN)
        value.decimals = amount_weight(view->profile).decimals;
    return value;
}

/* `sums` are the function's own measures or its total, and `estimated` is said of their wall time. */
static struct value sum_value(const struct function *function, const struct measures *sums,
                              enum metric metric, bool estimated)
{
    struct value value = metric_value(function->view, sums, metric);
    if (value.type == VALUE_UNKNOWN || metric < METRIC_SELF_NS || metric > METRIC_PREEMPTED_NS)
        return value;
    value.open_ended = measures_open_ended(sums);
    if (metric == METRIC_SELF_NS) {
        value.estimated = estimated;
        value.too_low = function->measures.marks & MARK_PARTLY_TIMED;
    } else {
        /* The three parts of wall time fall short of it where runs without samples were merged in. */
        const uint64_t *ns = sums->values;
        double parts =
            (double)ns[METRIC_CPU_NS] + (double)ns[METRIC_BLOCKED_NS] + (double)ns[METRIC_PREEMPTED_NS];
        value.estimated =
            estimated && (metric != METRIC_BLOCKED_NS || view_is_range(function->view)) && value.integer;
        value.too_low = parts < 0.99 * (double)ns[METRIC_SELF_NS];
    }
    return value;
}

struct value self_value(const struct function *function, enum metric metric)
{
    return sum_value(function, &function->measures, metric, function->measures.marks & MARK_SELF_ESTIMATED);
}

struct value shown_calls(const struct function *function)
{
    return self_value(function, measures_count_metric(&function->measures));
}

struct value total_value(const struct function *function, enum metric metric)
{
    return sum_value(function, &function->total, metric, function->total_estimated);
}

struct share self_share(const struct function *function)
{
    return share_of(function->view, &function->measures, function->measures.marks & MARK_SELF_SAMPLED,
                    function->view->settings.weight->metric);
}

struct share total_share(const struct function *function)
{
    return share_of(function->view, &function->total, function->total_sampled,
                    function->view->settings.weight->metric);
}

/* Of the counted calls. Unknown where some of them have no time, or cannot be told from the others. */
struct value mean_time(const struct function *function)
{
    uint64_t calls = function->measures.values[METRIC_CALLS];
    if (!measures_know(&function->total, METRIC_SELF_NS) || !calls || function->counted_ns_mixed ||
        (function->measures.marks & MARK_PARTLY_TIMED))
        return (struct value){0};
    /* Calls that no sample fell in still took some time. */
    if (function->total_sampled && function->counted_ns == 0)
        return (struct value){0};
    return (struct value){.type = VALUE_REAL,
                          .real = (double)function->counted_ns / (double)calls,
                          .estimated = function->total_estimated,
                          .open_ended = measures_open_ended(&function->total)};
}

/* Samples also divide a weight among calls that were not counted, but no allocation is on those. */
struct value weight_per_call(const struct function *function)
{
    const struct weight *weight = weight_of_costs(function->view->settings.weight);
    uint64_t calls = function->measures.values[METRIC_CALLS];
    struct value value = total_value(function, weight->metric);
    if (weight->metric == METRIC_SELF_NS || value.type == VALUE_UNKNOWN || value.too_low || !calls ||
        (!weight_is_charged(weight) && (function->measures.marks & MARK_UNINSTRUMENTED)))
        return (struct value){0};
    /* Calls that no sample fell in still ran for some time. */
    if (weight->metric == METRIC_CPU_NS && function->total_sampled && !value.integer)
        return (struct value){0};
    value.type = VALUE_REAL;
    value.real = (double)value.integer / (double)calls;
    value.decimals = weight->decimals;
    return value;
}

struct value calls_inside(const struct function *function)
{
    struct value value = integer_value(function->view->settings.per_call.keeps_all_calls &&
                                           shown_calls(function).type != VALUE_UNKNOWN,
                                       function->calls_inside);
    value.too_low = function->calls_inside_too_low;
    return value;
}

struct value value_for_each(const struct view *view, struct value sum)
{
    if (!view->settings.per_call.calls || sum.type == VALUE_UNKNOWN)
        return (struct value){0};
    sum.type = VALUE_REAL;
    sum.real = (double)sum.integer / (double)view->settings.per_call.calls;
    return sum;
}

/* The duration that `share` of the calls did not exceed, which for 1 is the longest. */
static struct value duration(const struct function *function, double share)
{
    static const double least_for_estimate = 0.9;
    static const double least_for_measurement = 0.999;
    const struct measures *measures = &function->measures;
    if (!measures->durations)
        return (struct value){0};
    /* Calls with no duration, such as a recursion's deep levels, are unlike the rest and move a percentile.
     */
    double covered = distribution_calls(measures->durations);
    double calls = (double)measures->values[METRIC_CALLS];
    bool is_longest = share == 1;
    if (covered < least_for_estimate * calls && (!is_longest || (measures->marks & MARK_DURATIONS_DROPPED)))
        return (struct value){0};

    /* Calls that had not ended can move the longest duration, and a percentile if they are 1% of all. */
    bool many_are_open = measures->values[METRIC_OPEN] > measures->values[METRIC_CALLS] / 100;
    struct value ns = {.type = VALUE_INTEGER,
                       .open_ended = measures_open_ended(&function->total) && (is_longest || many_are_open)};
    if (is_longest) {
        ns.integer = measures->durations->longest_ns;
        ns.estimated = measures->marks & (MARK_TOTAL_ESTIMATED | MARK_PARTLY_TIMED | MARK_DURATIONS_DROPPED |
                                          MARK_LONGEST_ESTIMATED);
    } else {
        ns.integer = distribution_quantile(measures->durations, share);
        ns.estimated = (measures->marks & (MARK_TOTAL_ESTIMATED | MARK_COARSE_DURATIONS)) ||
                       covered < least_for_measurement * calls;
    }
    return ns;
}

struct value field_value(const struct function *function, enum field_index field)
{
    enum metric cost = weight_of_costs(function->view->settings.weight)->metric;
    /* clang-format off */
    switch (field) {
    case FIELD_NAME:   return text_value(function->name);
    case FIELD_FILE:   return text_value(function->frame->file);
    case FIELD_LABELS: return text_value(function->labels);
    case FIELD_TOTAL:  return total_value(function, cost);
    case FIELD_SELF:   return self_value(function, cost);
    case FIELD_MEAN:   return cost == METRIC_SELF_NS ? mean_time(function) : weight_per_call(function);
    case FIELD_P50:    return duration(function, 0.5);
    case FIELD_P99:    return duration(function, 0.99);
    case FIELD_MAX:    return duration(function, 1);
    default:           return self_value(function, fields[field].weight->metric);
    }
    /* clang-format on */
}

enum field_index field_for_sorting(const char *sort_key, const struct weight *weight)
{
    if (!sort_key && weight->metric == weight_of_costs(weight)->metric)
        return FIELD_SELF;
    enum field_index field = 0;
    while (field < FIELD_COUNT && strcmp(fields[field].sort_key, sort_key ? sort_key : weight->name) != 0)
        field++;
    return field;
}

static int compare_values(struct value a, struct value b)
{
    if (a.type == VALUE_UNKNOWN || b.type == VALUE_UNKNOWN)
        return (a.type == VALUE_UNKNOWN) - (b.type == VALUE_UNKNOWN);
    if (a.open_ended != b.open_ended)
        return b.open_ended - a.open_ended;
    if (a.type == VALUE_TEXT)
        return strcmp(a.text, b.text);
    if (a.type == VALUE_REAL)
        return compare_reals(b.real, a.real);
    return compare_numbers(b.integer, a.integer);
}

static int compare_functions(const void *left, const void *right, void *context)
{
    const struct function *a = left, *b = right;
    enum field_index field = *(const enum field_index *)context;
    int order = compare_values(field_value(a, field), field_value(b, field));
    if (!order && field == FIELD_FILE)
        order = compare_numbers(a->frame->line, b->frame->line);
    /* Most functions allocate nothing themselves, and those that lead to allocations matter more. */
    const struct weight *weight = field == FIELD_SELF ? a->view->settings.weight : fields[field].weight;
    if (!order && weight && weight_replaces_time(weight))
        order = compare_values(total_value(a, weight->metric), total_value(b, weight->metric));
    if (!order)
        order = strcmp(a->name, b->name);
    if (!order)
        order = compare_numbers(b->frame->id, a->frame->id);
    return order ? order : compare_values(text_value(a->labels), text_value(b->labels));
}

void list_functions(struct functions *functions, const struct view *view, const char *sort_key)
{
    enum field_index field = field_for_sorting(sort_key, view->settings.weight);
    functions_init(functions, view);
    qsort_r(functions->items, functions->count, sizeof(*functions->items), compare_functions, &field);
}
