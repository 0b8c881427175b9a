/* The function table and the facts about each run, for programs. docs/data.md lists the fields. */
#include "post/model/spread.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/view/label_totals.h"
#include "post/write/data/record.h"
#include "post/write/heap_facts.h"
#include "post/write/json_values.h"
#include "post/write/lock_facts.h"
#include "post/write/writer.h"

/* Rises when a field changes its meaning or goes, but not when one is added. */
enum { SCHEMA = 1 };

static json_t *from_value(struct value value)
{
    if (value.decimals)
        return json_real((value.type == VALUE_REAL ? value.real : (double)value.integer) /
                         (double)weight_divisor(&(struct weight){.decimals = value.decimals}));
    if (value.type == VALUE_TEXT)
        return text(value.text);
    if (value.type == VALUE_ID)
        return text(format_id(value.integer).text);
    if (value.type == VALUE_FLAG)
        return json_boolean(value.integer);
    if (value.type == VALUE_REAL)
        return real(true, value.real);
    if (value.type == VALUE_SHARE)
        return json_real(round(value.real * 1e9) / 1e9);
    return integer(value.type == VALUE_INTEGER, value.integer);
}

static void put_sums(json_t *object, const struct view *view, const struct measures *sums)
{
    put(object, "calls", from_value(metric_value(view, sums, METRIC_CALLS)));
    put(object, "total_ns", from_value(metric_value(view, sums, METRIC_SELF_NS)));
    put(object, "cpu_ns", from_value(metric_value(view, sums, METRIC_CPU_NS)));
    put(object, "blocked_ns", from_value(metric_value(view, sums, METRIC_BLOCKED_NS)));
    put(object, "preempted_ns", from_value(metric_value(view, sums, METRIC_PREEMPTED_NS)));
    put(object, "samples", from_value(metric_value(view, sums, METRIC_SAMPLES)));
    put(object, "alloc_bytes", from_value(metric_value(view, sums, METRIC_ALLOC_BYTES)));
    put(object, "alloc_count", from_value(metric_value(view, sums, METRIC_ALLOC_COUNT)));
    put(object, "leaked_bytes", from_value(metric_value(view, sums, METRIC_LEAKED_BYTES)));
    put(object, "peak_bytes", from_value(metric_value(view, sums, METRIC_PEAK_BYTES)));
    put(object, "lower_bound",
        json_boolean(sums == &view->sums ? view_is_open_ended(view, METRIC_SELF_NS)
                                         : sums->marks & MARK_LAST_SEEN));
    put(object, "amount", from_value(metric_value(view, sums, METRIC_AMOUNT)));
    put(object, "contention_ns", from_value(metric_value(view, sums, METRIC_CONTENTION_NS)));
}

static json_t *describe_range(const struct function *function, const struct weight *weight,
                              enum spread_scope part)
{
    struct value_range range;
    if (!spread_range(function->view->profile->spread, function_frame_index(function), weight->metric, part,
                      &range))
        return json_null();
    double divisor = (double)weight_divisor(weight);
    json_t *object = json_object();
    put(object, "least",
        divisor > 1 ? real(true, (double)range.least / divisor) : integer(true, range.least));
    put(object, "least_in", text(range.least_in));
    put(object, "mean", real(true, range.mean / divisor));
    put(object, "greatest",
        divisor > 1 ? real(true, (double)range.greatest / divisor) : integer(true, range.greatest));
    put(object, "greatest_in", text(range.greatest_in));
    return object;
}

static json_t *describe_spread(const struct function *function)
{
    json_t *object = json_object();
    put(object, "calls", describe_range(function, &weights[WEIGHT_CALLS], SPREAD_SELF));
    put(object, "self", describe_range(function, function->view->settings.weight, SPREAD_SELF));
    put(object, "total", describe_range(function, function->view->settings.weight, SPREAD_TOTAL));
    return object;
}

static void put_functions(json_t *report, const struct view *view, const struct write_options *options)
{
    json_t *array = put_array(report, "functions");
    uint64_t longer = 0;
    SCOPED(functions_deinit) struct functions functions;
    list_functions(&functions, view, options->sort);
    for (size_t i = 0; i < within_limit(functions.count, options->row_limit); i++) {
        const struct function *function = &functions.items[i];
        const struct record record = function_record(function);
        json_t *object = append(array, json_object());
        for (size_t j = 0; j < RECORD_SIZE; j++)
            put(object, record.items[j].key, from_value(record.items[j].value));
        if (view->profile->spread)
            put(object, "by_process", describe_spread(function));
        longer = greatest_number(longer,
                                 greatest_number(self_share(function).longer, total_share(function).longer));
    }
    put(report, "longer_run_factor", positive(longer));
}

static void add_threads(json_t *array, const struct view *view, const struct run *run)
{
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        struct measures sums;
        if (!thread_selected_sums(thread, &sums) || !thread->thread_count)
            continue;
        json_t *object = append(array, json_object());
        put(object, "name", text(thread->name));
        put(object, "tid", positive(thread->tid));
        put(object, "thread_count", positive(thread->thread_count));
        put_sums(object, view, &sums);
        json_t *stack = put_array(object, "stack");
        for (uint32_t i = 0; i < thread->stack_depth; i++)
            append(stack, text(view->names[thread->stack[i]]));
    }
}

static void add_labels(json_t *array, const struct view *view, const struct run *run)
{
    SCOPED(label_totals_deinit) struct label_totals totals = {0};
    label_totals_add(&totals, run, true);
    for (size_t i = 0; i < totals.count; i++) {
        json_t *object = append(array, json_object());
        put(object, "key", text(totals.items[i].label.key));
        put(object, "value", text(totals.items[i].label.value));
        put_sums(object, view, &totals.items[i].sums);
    }
}

static void add_modules(json_t *array, const struct run *run)
{
    for (size_t i = 0; i < run->module_count; i++) {
        json_t *object = append(array, json_object());
        put(object, "path", text(run->modules[i].path));
        put(object, "build_id", text(run->modules[i].build_id));
        put(object, "main", json_boolean(run->modules[i].is_main));
        put(object, "problem", text(run->modules[i].problem));
    }
}

static json_t *describe_sampling(const struct run_sampling *sampling, bool is_whole)
{
    if (!sampling->hz)
        return json_null();
    json_t *object = json_object();
    put(object, "sampler", text(sampler_name(sampling)));
    put(object, "hz", positive(sampling->hz));
    put(object, "without_hooks", json_boolean(sampling->without_hooks));
    put(object, "unwind", text(sampling->unwind));
    put(object, "perf_threads", integer(true, sampling->perf_threads));
    put(object, "timer_threads", integer(true, sampling->timer_threads));
    put(object, "perf_refusal", text(sampling->perf_refusal));
    put(object, "samples", integer(true, sampling->samples));
    put(object, "profiler_samples", integer(is_whole, sampling->profiler_samples));
    put(object, "profiler_ns", integer(is_whole, sampling->profiler_ns));
    put(object, "outside_samples", integer(is_whole, sampling->outside_samples));
    put(object, "lost_samples", integer(is_whole, sampling->lost_samples));
    put(object, "wait_precision_ns", positive(sampling->timer_threads ? sampling->wait_precision_ns : 0));
    put(object, "unplaced_wait_ns", integer(is_whole, sampling->unplaced_wait_ns));
    put(object, "cpu_ns", positive(sampling->cpu_ns));
    put(object, "unplaced_cpu_ns", integer(sampling->cpu_ns > 0, sampling->unplaced_cpu_ns));
    return object;
}

static void put_conditions(json_t *object, const struct run *run)
{
    put(object, "compiler", text(run->compiler));
    put(object, "cpu", text(run->cpu));
    put(object, "cpu_count", positive(run->cpu_count));
    put(object, "load", real(run->knows_load, run->load));
    put(object, "thread_count",
        positive(run->is_imported || run_may_count_absent_threads(run) ? 0 : run_thread_count(run)));
    json_t *tags = json_object();
    SCOPED(arena_deinit) struct arena arena = {0};
    for (size_t i = 0; i < run->tag_count; i++)
        put(tags, text_repair(&arena, run->tags[i].key), text(run->tags[i].value));
    put(object, "tags", tags);
}

static void describe_run(json_t *object, const struct view *view, const struct run *run)
{
    put(object, "input", text(run->input));
    put(object, "saved_from", text(run->saved.origin));
    put(object, "merged_runs", positive(run_merged_count(run)));
    put(object, "command", text(run->command));
    put(object, "host", text(run->host));
    put_conditions(object, run);
    put(object, "rank", integer(run->has_rank, run->rank));
    put(object, "rank_count", positive(run->rank_count));
    put(object, "job", text(run->job));
    put(object, "pid", positive(run->pid));
    put(object, "parent_pid", positive(run->parent_pid));
    put(object, "forked", json_boolean(run->forked));
    put(object, "start_unix_ns", positive(run->start_unix_ns));
    put(object, "since", text(run->since));
    put(object, "since_ns", integer(run->since || run->history.is_range, run->since_ns));
    put(object, "range_step_ns", integer(run->history.is_range, run_resolution_ns(run)));
    put(object, "duration_ns", positive(run->duration_ns));
    put(object, "duration_lower_bound", json_boolean(run->end_unknown));
    put(object, "paused_ns", positive(run->paused_ns));
    put(object, "state", text(run_ending_infos[run->ending].key));
    put(object, "timing", text(run_timing_infos[run->timing].key));
    put(object, "clock", text(run->clock));
    put(object, "counted_cost_ns", real(run->counted_cost_ns > 0, run->counted_cost_ns));
    put(object, "timed_cost_ns", real(run->timed_cost_ns > 0, run->timed_cost_ns));
    put(object, "overhead_ns", integer(run->knows_overhead, run->overhead_ns));
    put(object, "sampling", describe_sampling(&run->sampling, !run->history.is_range));
    put(object, "budget_bytes", positive(run->budget));
    put(object, "truncated_calls",
        integer(!run->is_imported && !run->history.is_range, run->truncated_calls));
    put(object, "lost_calls", integer(!run->is_imported && !run->history.is_range, run->lost_calls));
    json_t *notes = put_array(object, "build_notes");
    for (size_t i = 0; i < run->build_note_count; i++)
        append(notes, text(run->build_notes[i]));
    put(object, "heaps", run->heaps ? heaps_to_json(run->heaps) : json_null());
    add_modules(put_array(object, "modules"), run);
    add_threads(put_array(object, "threads"), view, run);
    add_labels(put_array(object, "labels"), view, run);
}

static void add_runs(json_t *array, const struct view *view, const struct run *runs)
{
    for (const struct run *run = runs; run; run = run->next)
        describe_run(append(array, json_object()), view, run);
}

static json_t *describe_times_source(const struct view *view)
{
    const struct times_source *source = &view->profile->times;
    if (!source->runs)
        return json_null();
    json_t *object = json_object();
    put(object, "scale", real(true, source->scale));
    put(object, "matched_ns", integer(!source->runs->unit.name, source->matched_ns));
    put(object, "guessed_ns", integer(!source->runs->unit.name, source->guessed_ns));
    put(object, "unmatched_ns", integer(!source->runs->unit.name, source->unmatched_ns));
    add_runs(put_array(object, "runs"), view, source->runs);
    return object;
}

bool write_json(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    json_t *report = json_object();
    put(report, "schema", json_integer(SCHEMA));
    put(report, "weight", text(view->settings.weight->name));
    put(report, "weight_unit", text(weight_unit_names[view->settings.weight->unit]));
    put(report, "amount_unit",
        text(view_knows(view, METRIC_AMOUNT) ? amount_weight(view->profile).name : NULL));
    put(report, "selection", text(view->settings.selection));
    put(report, "per_call", text(view->settings.per_call.function));
    put(report, "per_call_count", positive(view->settings.per_call.calls));
    put(report, "raw_times", json_boolean(view->settings.raw_times));
    put_sums(report, view, &view->sums);
    put(report, "estimated", json_boolean(view->places[ROOT_NODE].estimated));
    put(report, "heaps", view->heaps ? heaps_to_json(view->heaps) : json_null());
    put(report, "locks", locks_to_json(view, options->chosen_frames, options->row_limit));
    put_functions(report, view, options);
    add_runs(put_array(report, "runs"), view, view->profile->runs);
    put(report, "unreadable_inputs", integer(true, view->profile->unreadable_count));
    put(report, "times_from", describe_times_source(view));
    add_notices(put_array(report, "notices"), view->profile);
    print_json(out, report);
    return true;
}
