#include "post/write/data/record.h"

static const char *const kind_names[] = {
    [FRAME_FUNCTION] = "function", [FRAME_UNNAMED] = "unnamed", [FRAME_TRUNCATED] = "truncated",
    [FRAME_OMITTED] = "omitted",   [FRAME_THREAD] = "thread",   [FRAME_ROOT] = "root",
    [FRAME_ZONE] = "zone",         [FRAME_LABEL] = "label",     [FRAME_LINE] = "line",
    [FRAME_UNPLACED] = "unplaced", [FRAME_TYPE] = "type",
};

static struct value flag(bool set)
{
    return (struct value){.type = VALUE_FLAG, .integer = set};
}

static struct value fraction(bool known, double share)
{
    return (struct value){.type = known ? VALUE_SHARE : VALUE_UNKNOWN, .real = share};
}

/* A rare call is a small fraction of a call for each, so these have as many decimals as a share. */
static struct value count_for_each(const struct view *view, struct value calls)
{
    const struct value each = value_for_each(view, calls);
    return fraction(each.type != VALUE_UNKNOWN && !each.too_low, each.real);
}

struct record function_record(const struct function *function)
{
    const struct frame *frame = function->frame;
    const struct measures *own = &function->measures;
    const struct view *view = function->view;
    const struct share self = self_share(function), total = total_share(function);
    return (struct record){{
        {"id", {.type = VALUE_ID, .integer = frame->id}},
        {"name", text_value(function->name)},
        {"full_name", text_value(frame->full_name)},
        {"kind", text_value(kind_names[frame->kind])},
        {"module", text_value(frame->module)},
        {"file", text_value(frame->file)},
        {"line", integer_value(frame->line != 0, frame->line)},
        {"calls", self_value(function, METRIC_CALLS)},
        {"total_ns", total_value(function, METRIC_SELF_NS)},
        {"self_ns", self_value(function, METRIC_SELF_NS)},
        {"mean_ns", mean_time(function)},
        {"p50_ns", field_value(function, FIELD_P50)},
        {"p99_ns", field_value(function, FIELD_P99)},
        {"max_ns", field_value(function, FIELD_MAX)},
        {"estimated", flag((own->marks & MARK_SELF_ESTIMATED) || function->total_estimated)},
        {"total_estimated", flag(function->total_estimated)},
        {"self_estimated", flag(own->marks & MARK_SELF_ESTIMATED)},
        {"partly_timed", flag(own->marks & MARK_PARTLY_TIMED)},
        {"recursive", flag(function->recursive)},
        {"returned_calls", self_value(function, METRIC_RETURNS)},
        {"jumped_calls", self_value(function, METRIC_JUMPS)},
        {"open_calls", self_value(function, METRIC_OPEN)},
        {"folded_calls", self_value(function, METRIC_FOLDED)},
        {"uninstrumented", flag(measures_uninstrumented(own) && frame_is_function(frame))},
        {"partly_counted", flag((own->marks & MARK_UNINSTRUMENTED) && measures_know(own, METRIC_CALLS))},
        {"self_cpu_ns", self_value(function, METRIC_CPU_NS)},
        {"self_blocked_ns", self_value(function, METRIC_BLOCKED_NS)},
        {"self_preempted_ns", self_value(function, METRIC_PREEMPTED_NS)},
        {"self_samples", self_value(function, METRIC_SAMPLES)},
        {"total_cpu_ns", total_value(function, METRIC_CPU_NS)},
        {"total_blocked_ns", total_value(function, METRIC_BLOCKED_NS)},
        {"total_preempted_ns", total_value(function, METRIC_PREEMPTED_NS)},
        {"total_samples", total_value(function, METRIC_SAMPLES)},
        {"self_share", fraction(self.known, self.value)},
        {"self_share_low", fraction(self.has_interval, self.low)},
        {"self_share_high", fraction(self.has_interval, self.high)},
        {"self_uncertain", flag(self.uncertain)},
        {"total_share", fraction(total.known, total.value)},
        {"total_share_low", fraction(total.has_interval, total.low)},
        {"total_share_high", fraction(total.has_interval, total.high)},
        {"total_uncertain", flag(total.uncertain)},
        {"labels", text_value(function->labels)},
        {"self_amount", self_value(function, METRIC_AMOUNT)},
        {"self_alloc_bytes", self_value(function, METRIC_ALLOC_BYTES)},
        {"self_alloc_count", self_value(function, METRIC_ALLOC_COUNT)},
        {"self_leaked_bytes", self_value(function, METRIC_LEAKED_BYTES)},
        {"self_peak_bytes", self_value(function, METRIC_PEAK_BYTES)},
        {"total_amount", total_value(function, METRIC_AMOUNT)},
        {"total_alloc_bytes", total_value(function, METRIC_ALLOC_BYTES)},
        {"total_alloc_count", total_value(function, METRIC_ALLOC_COUNT)},
        {"total_leaked_bytes", total_value(function, METRIC_LEAKED_BYTES)},
        {"total_peak_bytes", total_value(function, METRIC_PEAK_BYTES)},
        {"weight_per_call", weight_per_call(function)},
        {"total_lower_bound", flag(measures_open_ended(&function->total))},
        {"self_lower_bound", flag(measures_open_ended(own))},
        {"undecided_calls", self_value(function, METRIC_UNDECIDED)},
        {"library_calls", self_value(function, METRIC_LIBRARY_CALLS)},
        {"self_contention_ns", self_value(function, METRIC_CONTENTION_NS)},
        {"total_contention_ns", total_value(function, METRIC_CONTENTION_NS)},
        {"calls_each", count_for_each(view, shown_calls(function))},
        {"calls_inside_each", count_for_each(view, calls_inside(function))},
        {"self_each", value_for_each(view, field_value(function, FIELD_SELF))},
        {"total_each", value_for_each(view, field_value(function, FIELD_TOTAL))},
    }};
}
