#include "post/view/fields.h"

#include "post/support/numbers.h"

#include <stdlib.h>
#include <string.h>

const struct field fields[FIELD_COUNT] = {
    [FIELD_ID] = {"id", NULL},
    [FIELD_NAME] = {"name", "name"},
    [FIELD_FULL_NAME] = {"full_name", NULL},
    [FIELD_KIND] = {"kind", NULL},
    [FIELD_MODULE] = {"module", NULL},
    [FIELD_FILE] = {"file", "source"},
    [FIELD_LINE] = {"line", NULL},
    [FIELD_CALLS] = {"calls", "calls"},
    [FIELD_TOTAL] = {"total_ns", "total"},
    [FIELD_SELF] = {"self_ns", "self"},
    [FIELD_MEAN] = {"mean_ns", "mean"},
    [FIELD_P50] = {"p50_ns", "p50"},
    [FIELD_P99] = {"p99_ns", "p99"},
    [FIELD_MAX] = {"max_ns", "max"},
    [FIELD_ESTIMATED] = {"estimated", NULL},
    [FIELD_TOTAL_ESTIMATED] = {"total_estimated", NULL},
    [FIELD_SELF_ESTIMATED] = {"self_estimated", NULL},
    [FIELD_PARTLY_TIMED] = {"partly_timed", NULL},
    [FIELD_RECURSIVE] = {"recursive", NULL},
    [FIELD_RETURNS] = {"returned_calls", NULL},
    [FIELD_JUMPS] = {"jumped_calls", NULL},
    [FIELD_OPEN] = {"open_calls", NULL},
    [FIELD_FOLDED] = {"folded_calls", NULL},
    [FIELD_UNINSTRUMENTED] = {"uninstrumented", NULL},
    [FIELD_PARTLY_COUNTED] = {"partly_counted", NULL},
    [FIELD_SELF_CPU] = {"self_cpu_ns", "cpu"},
    [FIELD_SELF_BLOCKED] = {"self_blocked_ns", "blocked"},
    [FIELD_SELF_PREEMPTED] = {"self_preempted_ns", "preempted"},
    [FIELD_SELF_SAMPLES] = {"self_samples", "samples"},
    [FIELD_TOTAL_CPU] = {"total_cpu_ns", NULL},
    [FIELD_TOTAL_BLOCKED] = {"total_blocked_ns", NULL},
    [FIELD_TOTAL_PREEMPTED] = {"total_preempted_ns", NULL},
    [FIELD_TOTAL_SAMPLES] = {"total_samples", NULL},
    [FIELD_SELF_SHARE] = {"self_share", NULL},
    [FIELD_SELF_LOW] = {"self_share_low", NULL},
    [FIELD_SELF_HIGH] = {"self_share_high", NULL},
    [FIELD_SELF_UNCERTAIN] = {"self_uncertain", NULL},
    [FIELD_TOTAL_SHARE] = {"total_share", NULL},
    [FIELD_TOTAL_LOW] = {"total_share_low", NULL},
    [FIELD_TOTAL_HIGH] = {"total_share_high", NULL},
    [FIELD_TOTAL_UNCERTAIN] = {"total_uncertain", NULL},
    [FIELD_LABELS] = {"labels", "labels"},
    [FIELD_SELF_AMOUNT] = {"self_amount", "amount"},
    [FIELD_SELF_ALLOC_BYTES] = {"self_alloc_bytes", "alloc-bytes"},
    [FIELD_SELF_ALLOC_COUNT] = {"self_alloc_count", "alloc-count"},
    [FIELD_SELF_LEAKED_BYTES] = {"self_leaked_bytes", "leaked-bytes"},
    [FIELD_SELF_PEAK_BYTES] = {"self_peak_bytes", "peak-bytes"},
    [FIELD_TOTAL_AMOUNT] = {"total_amount", NULL},
    [FIELD_TOTAL_ALLOC_BYTES] = {"total_alloc_bytes", NULL},
    [FIELD_TOTAL_ALLOC_COUNT] = {"total_alloc_count", NULL},
    [FIELD_TOTAL_LEAKED_BYTES] = {"total_leaked_bytes", NULL},
    [FIELD_TOTAL_PEAK_BYTES] = {"total_peak_bytes", NULL},
    [FIELD_WEIGHT_PER_CALL] = {"weight_per_call", NULL},
    [FIELD_TOTAL_LOWER_BOUND] = {"total_lower_bound", NULL},
    [FIELD_SELF_LOWER_BOUND] = {"self_lower_bound", NULL},
    [FIELD_UNDECIDED] = {"undecided_calls", NULL},
};

static const char *const kind_names[] = {
    [FRAME_FUNCTION] = "function", [FRAME_UNNAMED] = "unnamed", [FRAME_TRUNCATED] = "truncated",
    [FRAME_OMITTED] = "omitted",   [FRAME_THREAD] = "thread",   [FRAME_ROOT] = "root",
    [FRAME_ZONE] = "zone",         [FRAME_LABEL] = "label",     [FRAME_LINE] = "line",
    [FRAME_UNPLACED] = "unplaced", [FRAME_TYPE] = "type",
};

static struct value text(const char *content)
{
    return (struct value){.type = content ? VALUE_TEXT : VALUE_UNKNOWN, .text = content};
}

static struct value integer(bool known, uint64_t number, bool estimated)
{
    return known ? (struct value){.type = VALUE_INTEGER, .integer = number, .estimated = estimated}
                 : (struct value){0};
}

static struct value flag(bool set)
{
    return (struct value){.type = VALUE_FLAG, .integer = set};
}

static struct value metric_value(const struct measures *measures, enum metric metric)
{
    return integer(measures_know(measures, metric), measures->values[metric], false);
}

static bool is_open_ended(const struct measures *measures)
{
    return (measures->marks & MARK_LAST_SEEN) && measures_know(measures, METRIC_SELF_NS);
}

/* `sums` are the function's own measures, or its total. */
static struct value time_sum(const struct measures *sums, bool estimated, const struct measures *measures)
{
    struct value sum = metric_value(sums, METRIC_SELF_NS);
    sum.open_ended = is_open_ended(sums);
    sum.estimated = estimated && sum.type != VALUE_UNKNOWN;
    sum.too_low = (measures->marks & MARK_PARTLY_TIMED) && sum.type != VALUE_UNKNOWN;
    return sum;
}

/* One of the three parts of wall time. They fall short of it where runs without samples were merged in. */
static struct value time_part(const struct measures *measures, enum metric metric, bool wall_estimated)
{
    const uint64_t *values = measures->values;
    double parts = (double)values[METRIC_CPU_NS] + (double)values[METRIC_BLOCKED_NS] +
                   (double)values[METRIC_PREEMPTED_NS];
    struct value part = metric_value(measures, metric);
    if (part.type != VALUE_UNKNOWN) {
        part.estimated = wall_estimated && metric != METRIC_BLOCKED_NS && part.integer;
        part.too_low = parts < 0.99 * (double)values[METRIC_SELF_NS];
        part.open_ended = is_open_ended(measures);
    }
    return part;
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

/* `field` is one of a share's four, of which `first` is its value. */
static struct value share_value(struct share share, enum field_index field, enum field_index first)
{
    const struct value values[] = {
        {.type = share.known ? VALUE_SHARE : VALUE_UNKNOWN, .real = share.value},
        {.type = share.has_interval ? VALUE_SHARE : VALUE_UNKNOWN, .real = share.low},
        {.type = share.has_interval ? VALUE_SHARE : VALUE_UNKNOWN, .real = share.high},
        flag(share.uncertain),
    };
    return values[field - first];
}

/* Of the counted calls. Unknown where some of them have no time, or cannot be told from the others. */
static struct value mean(const struct function *function)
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
                          .open_ended = is_open_ended(&function->total)};
}

/* Calls that had not ended can move the longest duration, and a percentile if they are 1% of all. */
static struct value duration(struct value ns, const struct function *function, bool is_longest)
{
    const uint64_t *values = function->measures.values;
    ns.open_ended = ns.type != VALUE_UNKNOWN && is_open_ended(&function->total) &&
                    (is_longest || values[METRIC_OPEN] > values[METRIC_CALLS] / 100);
    return ns;
}

/* `field` is one of five, of which `first` is the amount. */
static struct value quantity(const struct function *function, const struct measures *measures,
                             enum field_index field, enum field_index first)
{
    struct value value = metric_value(measures, (enum metric)(METRIC_AMOUNT + (field - first)));
    if (field == first && value.type != VALUE_UNKNOWN)
        value.decimals = amount_weight(function->view->profile).decimals;
    return value;
}

/* Samples also divide an amount among calls that were not counted, but no allocation is on those. */
static struct value weight_per_call(const struct function *function)
{
    const struct weight *weight = function->view->settings.weight;
    uint64_t calls = function->measures.values[METRIC_CALLS];
    if (!weight_replaces_time(weight) || !measures_know(&function->total, weight->metric) || !calls ||
        (!weight_is_of_heap(weight) && (function->measures.marks & MARK_UNINSTRUMENTED)))
        return (struct value){0};
    return (struct value){.type = VALUE_REAL,
                          .real = (double)function->total.values[weight->metric] / (double)calls,
                          .decimals = weight->decimals};
}

/* Calls with no duration, such as a recursion's deep levels, are unlike the rest and would move it. */
static struct value quantile(const struct measures *measures, double share)
{
    static const double least_for_estimate = 0.9;
    static const double least_for_measurement = 0.999;
    if (!measures->durations)
        return (struct value){0};
    double covered = distribution_calls(measures->durations);
    double calls = (double)measures->values[METRIC_CALLS];
    return integer(covered >= least_for_estimate * calls, distribution_quantile(measures->durations, share),
                   (measures->marks & (MARK_TOTAL_ESTIMATED | MARK_COARSE_DURATIONS)) ||
                       covered < least_for_measurement * calls);
}

static struct value longest(const struct measures *measures)
{
    if (!measures->durations)
        return (struct value){0};
    bool known = !(measures->marks & MARK_DURATIONS_DROPPED) || quantile(measures, 1).type != VALUE_UNKNOWN;
    return integer(known, measures->durations->longest_ns,
                   measures->marks & (MARK_TOTAL_ESTIMATED | MARK_PARTLY_TIMED | MARK_DURATIONS_DROPPED |
                                      MARK_LONGEST_ESTIMATED));
}

struct value field_value(const struct function *function, enum field_index field)
{
    const struct frame *frame = function->frame;
    const struct measures *measures = &function->measures;
    bool self_estimated = measures->marks & MARK_SELF_ESTIMATED;
    bool lacks_hooks = measures->marks & MARK_UNINSTRUMENTED;
    const struct measures *total = &function->total;
    /* clang-format off */
    switch (field) {
    case FIELD_ID:              return (struct value){.type = VALUE_ID, .integer = frame->id};
    case FIELD_NAME:            return text(function->name);
    case FIELD_FULL_NAME:       return text(frame->full_name);
    case FIELD_KIND:            return text(kind_names[frame->kind]);
    case FIELD_MODULE:          return text(frame->module);
    case FIELD_FILE:            return text(frame->file);
    case FIELD_LINE:            return integer(frame->line != 0, frame->line, false);
    case FIELD_CALLS:           return metric_value(measures, METRIC_CALLS);
    case FIELD_TOTAL:           return time_sum(total, function->total_estimated, measures);
    case FIELD_SELF:            return time_sum(measures, self_estimated, measures);
    case FIELD_MEAN:            return mean(function);
    case FIELD_P50:             return duration(quantile(measures, 0.5), function, false);
    case FIELD_P99:             return duration(quantile(measures, 0.99), function, false);
    case FIELD_MAX:             return duration(longest(measures), function, true);
    case FIELD_ESTIMATED:       return flag(self_estimated || function->total_estimated);
    case FIELD_TOTAL_ESTIMATED: return flag(function->total_estimated);
    case FIELD_SELF_ESTIMATED:  return flag(self_estimated);
    case FIELD_PARTLY_TIMED:    return flag(measures->marks & MARK_PARTLY_TIMED);
    case FIELD_RECURSIVE:       return flag(function->recursive);
    case FIELD_RETURNS:         return metric_value(measures, METRIC_RETURNS);
    case FIELD_JUMPS:           return metric_value(measures, METRIC_JUMPS);
    case FIELD_OPEN:            return metric_value(measures, METRIC_OPEN);
    case FIELD_UNDECIDED:       return metric_value(measures, METRIC_UNDECIDED);
    case FIELD_FOLDED:          return metric_value(measures, METRIC_FOLDED);
    case FIELD_UNINSTRUMENTED:  return flag(measures_uninstrumented(measures) && frame_is_function(frame));
    case FIELD_PARTLY_COUNTED:  return flag(lacks_hooks && measures_know(measures, METRIC_CALLS));
    case FIELD_SELF_CPU:        return time_part(measures, METRIC_CPU_NS, self_estimated);
    case FIELD_SELF_BLOCKED:    return time_part(measures, METRIC_BLOCKED_NS, self_estimated);
    case FIELD_SELF_PREEMPTED:  return time_part(measures, METRIC_PREEMPTED_NS, self_estimated);
    case FIELD_SELF_SAMPLES:    return metric_value(measures, METRIC_SAMPLES);
    case FIELD_TOTAL_CPU:       return time_part(total, METRIC_CPU_NS, function->total_estimated);
    case FIELD_TOTAL_BLOCKED:   return time_part(total, METRIC_BLOCKED_NS, function->total_estimated);
    case FIELD_TOTAL_PREEMPTED: return time_part(total, METRIC_PREEMPTED_NS, function->total_estimated);
    case FIELD_TOTAL_SAMPLES:   return metric_value(total, METRIC_SAMPLES);
    case FIELD_SELF_SHARE:
    case FIELD_SELF_LOW:
    case FIELD_SELF_HIGH:
    case FIELD_SELF_UNCERTAIN:  return share_value(self_share(function), field, FIELD_SELF_SHARE);
    case FIELD_TOTAL_SHARE:
    case FIELD_TOTAL_LOW:
    case FIELD_TOTAL_HIGH:
    case FIELD_TOTAL_UNCERTAIN: return share_value(total_share(function), field, FIELD_TOTAL_SHARE);
    case FIELD_LABELS:          return text(function->labels);
    case FIELD_SELF_AMOUNT:
    case FIELD_SELF_ALLOC_BYTES:
    case FIELD_SELF_ALLOC_COUNT:
    case FIELD_SELF_LEAKED_BYTES:
    case FIELD_SELF_PEAK_BYTES: return quantity(function, measures, field, FIELD_SELF_AMOUNT);
    case FIELD_TOTAL_AMOUNT:
    case FIELD_TOTAL_ALLOC_BYTES:
    case FIELD_TOTAL_ALLOC_COUNT:
    case FIELD_TOTAL_LEAKED_BYTES:
    case FIELD_TOTAL_PEAK_BYTES: return quantity(function, total, field, FIELD_TOTAL_AMOUNT);
    case FIELD_WEIGHT_PER_CALL: return weight_per_call(function);
    case FIELD_TOTAL_LOWER_BOUND: return flag(is_open_ended(total));
    case FIELD_SELF_LOWER_BOUND: return flag(is_open_ended(measures));
    case FIELD_COUNT:           break;
    }
    /* clang-format on */
    return (struct value){0};
}

enum field_index field_in_weight(enum field_index field, const struct weight *weight)
{
    if (!weight_replaces_time(weight))
        return field;
    if (field == FIELD_SELF || field == FIELD_TOTAL)
        return (enum field_index)((field == FIELD_SELF ? FIELD_SELF_AMOUNT : FIELD_TOTAL_AMOUNT) +
                                  (weight->metric - METRIC_AMOUNT));
    return field == FIELD_MEAN ? FIELD_WEIGHT_PER_CALL : field;
}

enum field_index field_for_sorting(const char *sort_key, const struct weight *weight)
{
    if (!sort_key)
        sort_key = weight->metric == METRIC_SELF_NS || weight_replaces_time(weight)
                       ? fields[FIELD_SELF].sort_key
                       : weight->name;
    enum field_index field = 0;
    while (field < FIELD_COUNT && !(fields[field].sort_key && strcmp(fields[field].sort_key, sort_key) == 0))
        field++;
    return field;
}

static int compare_field(const struct function *left, const struct function *right, enum field_index field)
{
    struct value a = field_value(left, field);
    struct value b = field_value(right, field);
    if (a.type == VALUE_UNKNOWN || b.type == VALUE_UNKNOWN)
        return (a.type == VALUE_UNKNOWN) - (b.type == VALUE_UNKNOWN);
    if (a.open_ended != b.open_ended)
        return b.open_ended - a.open_ended;
    if (a.type == VALUE_TEXT)
        return strcmp(a.text, b.text);
    if (a.type == VALUE_REAL)
        return (a.real < b.real) - (a.real > b.real);
    return compare_numbers(b.integer, a.integer);
}

static int compare_functions(const void *left, const void *right, void *context)
{
    enum field_index field = *(const enum field_index *)context;
    int order = compare_field(left, right, field);
    if (!order && field == FIELD_FILE)
        order = -compare_field(left, right, FIELD_LINE);
    /* Most functions allocate nothing themselves, and those that lead to allocations matter more. */
    if (!order && field >= FIELD_SELF_AMOUNT && field < FIELD_TOTAL_AMOUNT)
        order =
            compare_field(left, right, (enum field_index)(field + (FIELD_TOTAL_AMOUNT - FIELD_SELF_AMOUNT)));
    if (!order)
        order = compare_field(left, right, FIELD_NAME);
    if (!order)
        order = compare_field(left, right, FIELD_ID);
    return order ? order : compare_field(left, right, FIELD_LABELS);
}

size_t list_functions(struct functions *functions, const struct view *view, const char *sort_key,
                      size_t row_limit)
{
    enum field_index field =
        field_in_weight(field_for_sorting(sort_key, view->settings.weight), view->settings.weight);
    functions_init(functions, view);
    qsort_r(functions->items, functions->count, sizeof(*functions->items), compare_functions, &field);
    return row_limit && row_limit < functions->count ? row_limit : functions->count;
}
