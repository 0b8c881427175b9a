/* --info: the facts about each run, and about what the report covers. Each is a line with a label, or with
 * none if it goes on from the one before. */
#include "post/model/stability.h"
#include "post/support/text.h"
#include "post/view/label_totals.h"
#include "post/view/lanes.h"
#include "post/view/modules.h"
#include "post/write/heap_facts.h"
#include "post/write/phrases.h"
#include "post/write/text/stacks.h"
#include "post/write/writer.h"

#include <time.h>

enum { LABEL_WIDTH = 12, NS_PER_SECOND = 1000 * 1000 * 1000 };

struct sheet {
    FILE *out;
    const struct view *view;
    size_t columns;
    struct arena *arena; /* for the texts of the facts */
};

/* Prints nothing for NULL. */
static void print_text(const struct sheet *sheet, const char *label, const char *text)
{
    if (text)
        print_wrapped(sheet->out, sheet->columns, LABEL_WIDTH + 2, "%-*s%s", LABEL_WIDTH, label, text);
}

static PRINTF_FORMAT(3, 4) void print_fact(const struct sheet *sheet, const char *label, const char *format,
                                           ...)
{
    SCOPED_FREE char *text = FORMAT_ARGUMENTS(format);
    print_text(sheet, label, text);
}

static void print_start(const struct sheet *sheet, uint64_t unix_ns)
{
    time_t seconds = (time_t)(unix_ns / NS_PER_SECOND);
    struct tm parts;
    char text[64];
    if (gmtime_r(&seconds, &parts) && strftime(text, sizeof(text), "%Y-%m-%d %H:%M:%S UTC", &parts))
        print_text(sheet, "Started", text);
}

static void print_origin(const struct sheet *sheet, const struct run_saved *saved)
{
    print_fact(sheet, "Saved from", "%s%s%s", saved->origin, saved->selection ? ", with " : "",
               or_empty(saved->selection));
    if (saved->merged_runs > 1)
        print_fact(sheet, "Sum of",
                   "%s runs; the process and its start are the first one's, and the load the greatest",
                   format_count(saved->merged_runs).text);
}

static void print_process(const struct sheet *sheet, const char *heading, const struct run *run)
{
    print_fact(sheet, heading, "%s (%s, %s)", run->input, run->format ? run->format : "unknown format",
               format_size(run->input_size).text);
    if (run->saved.origin)
        print_origin(sheet, &run->saved);
    if (run->command)
        print_fact(sheet, "Command", "%s%s", run->command,
                   run_lost_arguments(run) ? ", with arguments that were not saved" : "");
    print_text(sheet, "Warning", run->saved.shown_quotation);
    print_text(sheet, "Host", run->host);
    if (run->has_rank)
        print_fact(sheet, "Rank", "%u%s%s%s%s", run->rank, run->rank_count ? " of " : "",
                   run->rank_count ? format_count(run->rank_count).text : "", run->job ? ", in job " : "",
                   or_empty(run->job));
    if (run->pid && !run->parent_pid && run->is_imported)
        print_fact(sheet, "Process", "%u", run->pid);
    else if (run->pid)
        print_fact(sheet, "Process", "%u, %s %u", run->pid, run->forked ? "forked from" : "child of",
                   run->parent_pid);
    if (run->start_unix_ns)
        print_start(sheet, run->start_unix_ns);
    if (run->history.is_range)
        print_fact(sheet, "Range", "%.6f s to %.6f s after the start, in steps of %s",
                   (double)run->since_ns / 1e9, (double)run_stretch(run).to_ns / 1e9,
                   format_duration((double)run_resolution_ns(run)).text);
    else if (run->since)
        print_fact(sheet, "Since", "%s, taken %s after the start", run->since,
                   format_duration((double)run->since_ns).text);
    if (run->duration_ns)
        print_fact(sheet, "Duration", "%s%s", inexact_signs(run->end_unknown, false),
                   format_duration((double)run->duration_ns).text);
    if (run->paused_ns || run->is_paused)
        print_fact(sheet, "Paused", "for %s of that%s", format_duration((double)run->paused_ns).text,
                   run->is_paused ? ", and at the end" : "");
    if (run->threads_left_out)
        print_fact(sheet, "Left out", "%s %s not selected", format_count(run->threads_left_out).text,
                   run->threads_left_out == 1 ? "thread was" : "threads were");
    print_text(sheet, "State", run_ending_infos[run->ending].phrase);
}

static void print_conditions(const struct sheet *sheet, const struct run *run)
{
    print_text(sheet, "Tags", label_set_text(sheet->arena, &(struct label_set){run->tags, run->tag_count}));
    print_text(sheet, "Compiler", run->compiler);
    print_text(sheet, "CPU", run->cpu);
    uint64_t threads = run_thread_count(run);
    if (run->cpu_count)
        print_fact(sheet, run->cpu ? "" : "CPU", "%u available, for %s%s recorded thread%s", run->cpu_count,
                   run_may_count_absent_threads(run) ? "up to " : "", format_count(threads).text,
                   plural(threads));
    if (run->knows_load)
        print_fact(sheet, "Load", "%.2f, over the minute before the start", run->load);
}

static bool counted_any(const struct run *run)
{
    for (const struct thread *thread = run->threads; thread; thread = thread->next)
        if (measures_know(&thread->sums, METRIC_CALLS))
            return true;
    return false;
}

static void print_recording(const struct sheet *sheet, const struct run *run)
{
    if (run->sampling.without_hooks)
        print_fact(sheet, "Hooks", "none: built with --iflame-no-hooks, and only sampled");
    if (run->sampling.without_hooks && !counted_any(run))
        return;
    if (run->timing != RUN_TIMING_UNKNOWN)
        print_fact(sheet, "Timing", "%s: %s", run_timing_infos[run->timing].key,
                   run_timing_infos[run->timing].phrase);
    print_text(sheet, "Clock", run->clock);
    if (run->counted_cost_ns > 0)
        print_fact(sheet, "Call cost", "%s for a counted call", format_duration(run->counted_cost_ns).text);
    if (run->timed_cost_ns > 0 && run->timing != RUN_TIMING_OFF)
        print_fact(sheet, "", "%s for a timed call", format_duration(run->timed_cost_ns).text);
    if (run->knows_overhead)
        print_fact(sheet, "Overhead", "~%s, summed over threads",
                   format_duration((double)run->overhead_ns).text);
    if (run->budget)
        print_text(sheet, "Size limit", format_size(run->budget).text);
    if (run->truncated_calls)
        print_fact(sheet, "Truncated", "%s call%s, counted by function but on no path",
                   format_count(run->truncated_calls).text, plural(run->truncated_calls));
    if (run->lost_calls)
        print_fact(sheet, "Lost", "%s call%s, not recorded at all", format_count(run->lost_calls).text,
                   plural(run->lost_calls));
}

static void print_sampler(const struct sheet *sheet, const struct run_sampling *sampling)
{
    const char *name = sampler_name(sampling);
    print_fact(sheet, "Sampler", "%s, at %s Hz", name ? name : "none could be started",
               format_count(sampling->hz).text);
    if (sampling->perf_threads && sampling->timer_threads)
        print_fact(sheet, "", "perf for %u thread%s, the timer for %u", sampling->perf_threads,
                   plural(sampling->perf_threads), sampling->timer_threads);
    if (sampling->timer_threads)
        print_fact(sheet, "", "the timer fires at most once a kernel tick, whatever the rate");
    if (sampling->perf_refusal)
        print_fact(sheet, "", "why not perf: %s", sampling->perf_refusal);
    print_text(sheet, "Unwinding", sampling->unwind);
}

static void print_samples(const struct sheet *sheet, const struct run_sampling *sampling, bool is_range)
{
    if (is_range) {
        print_fact(sheet, "Samples", "%s kept in the range", format_count(sampling->samples).text);
        return;
    }
    uint64_t taken = samples_taken(sampling);
    print_fact(sheet, "Samples", "%s taken", format_count(taken).text);
    print_fact(sheet, "", "  %s in the program", format_count(sampling->samples).text);
    if (sampling->profiler_samples)
        print_fact(sheet, "", "  %s in the profiler, which stand for %s",
                   format_count(sampling->profiler_samples).text,
                   format_duration((double)sampling->profiler_ns).text);
    if (sampling->outside_samples)
        print_fact(sheet, "", "  %s outside every instrumented call, left out",
                   format_count(sampling->outside_samples).text);
    print_fact(sheet, "", "  %s lost", format_count(sampling->lost_samples).text);
    if (sampling->cpu_ns)
        print_fact(sheet, "CPU time", "%s by the process's clock, of which %s is in no function here",
                   format_duration((double)sampling->cpu_ns).text,
                   format_duration((double)sampling->unplaced_cpu_ns).text);
}

static void print_waits(const struct sheet *sheet, const struct run *run)
{
    const struct run_sampling *sampling = &run->sampling;
    if (run->history.is_range)
        print_fact(sheet, "Waits", "those that lie in the range, cut at its edges");
    else if (!counted_any(run))
        print_fact(sheet, "Waits", "known for each thread, but on no path");
    else if (!sampling->timer_threads)
        print_fact(sheet, "Waits", "from the kernel's record of each context switch");
    else if (sampling->wait_precision_ns)
        print_fact(sheet, "Waits",
                   "under the timer, from threads' CPU clocks: a wait longer than %s is on the right "
                   "path, and a shorter one may be on a path nearby",
                   format_duration((double)sampling->wait_precision_ns).text);
    else
        print_fact(sheet, "Waits",
                   "under the timer, from threads' CPU clocks: a wait in a call that was not timed "
                   "may be on a path nearby");
    if (sampling->unplaced_wait_ns)
        print_fact(sheet, "", "%s could not be placed, and pass for running time",
                   format_duration((double)sampling->unplaced_wait_ns).text);
}

static void print_sampling(const struct sheet *sheet, const struct run *run)
{
    if (!run->sampling.hz) {
        print_fact(sheet, "Sampler", "off");
        return;
    }
    print_sampler(sheet, &run->sampling);
    if (sampler_name(&run->sampling)) {
        print_samples(sheet, &run->sampling, run->history.is_range);
        print_waits(sheet, run);
    }
}

static void print_timeline(const struct sheet *sheet, const struct run *run)
{
    struct timeline_gaps gaps = {0};
    size_t events = 0, without = 0;
    bool recorded = false;
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        const struct timeline *timeline = thread->timeline;
        if (!timeline || !thread_selected_sums(thread, NULL))
            continue;
        without += !timeline->recorded && timeline->slowest_count > 0;
        recorded |= timeline->recorded;
        events += timeline->event_count;
        timeline_gaps_add(&gaps, timeline, 0);
    }
    if (!recorded) {
        print_fact(sheet, "Timeline", "none");
        return;
    }
    print_fact(sheet, "Timeline", "%s event%s", format_count(events).text, plural(events));
    if (gaps.overwritten_events)
        print_fact(sheet, "", "  %s earlier ones were overwritten; it is complete from %s after the start",
                   format_count(gaps.overwritten_events).text,
                   format_duration((double)gaps.complete_from_ns).text);
    if (gaps.dropped_events)
        print_fact(sheet, "", "  up to %s were dropped", format_count(gaps.dropped_events).text);
    uint64_t absent = saturating_add(gaps.untimed_calls, run->truncated_calls);
    if (absent && !run->history.is_range)
        print_fact(sheet, "", "  without %s call%s only counted", format_count(absent).text,
                   absent == 1 ? " that was" : "s that were");
    if (without)
        print_fact(sheet, "", "  none for %zu thread%s", without, plural(without));
}

static void print_build(const struct sheet *sheet, const struct run *run)
{
    for (size_t i = 0; i < run->module_count; i++) {
        const struct run_module *module = &run->modules[i];
        print_fact(sheet, i ? "" : "Modules", "%s", module->path);
        if (module->build_id)
            print_fact(sheet, "", "  build ID %s", module->build_id);
        if (module->problem)
            print_fact(sheet, "", "  %s", module->problem);
    }
    for (size_t i = 0; i < run->build_note_count; i++)
        print_text(sheet, i ? "" : "Build", run->build_notes[i]);
}

static void print_sums(const struct sheet *sheet, const char *heading, const char *name,
                       const struct measures *measures)
{
    const uint64_t *sums = measures->values;
    const char *facts = NULL;
    if (measures_know(measures, METRIC_CALLS))
        facts = arena_print(sheet->arena, "%s call%s", format_count(sums[METRIC_CALLS]).text,
                            plural(sums[METRIC_CALLS]));
    if (sums[METRIC_SELF_NS] || measures_open_ended(measures))
        facts =
            arena_join(sheet->arena, facts, ", ",
                       arena_print(sheet->arena, "%s%s",
                                   inexact_signs(measures_open_ended(measures), view_is_range(sheet->view)),
                                   format_duration((double)sums[METRIC_SELF_NS]).text));
    if (sums[METRIC_BLOCKED_NS] || sums[METRIC_PREEMPTED_NS])
        facts = arena_print(sheet->arena, "%s (%s)", or_empty(facts), describe_split(sheet->arena, measures));
    const struct weight others[] = {amount_weight(sheet->view->profile), weights[WEIGHT_ALLOC_BYTES]};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (sums[others[i].metric])
            facts = arena_join(sheet->arena, facts, ", ",
                               describe_weight(sheet->arena, &others[i], sums[others[i].metric]));
    if (!facts && sums[METRIC_SAMPLES])
        facts = describe_weight(sheet->arena, &weights[WEIGHT_SAMPLES], sums[METRIC_SAMPLES]);
    print_fact(sheet, heading, "%s: %s", name, facts ? facts : "nothing recorded");
}

static void print_labels(const struct sheet *sheet, const struct run *run)
{
    SCOPED(label_totals_deinit) struct label_totals totals = {0};
    label_totals_add(&totals, run, true);
    for (size_t i = 0; i < totals.count; i++) {
        const struct label *label = &totals.items[i].label;
        print_sums(sheet, i ? "" : "Labels", arena_print(sheet->arena, "%s=%s", label->key, label->value),
                   &totals.items[i].sums);
    }
}

static void print_threads(const struct sheet *sheet, const struct run *run)
{
    const char *heading = "Threads";
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        struct measures sums;
        if (!thread_selected_sums(thread, &sums) || !thread->thread_count || !thread_is_known(run, thread))
            continue;
        SCOPED_FREE char *name = thread_label(thread);
        print_sums(sheet, heading, name, &sums);
        heading = "";
        if (!thread->stack_depth)
            continue;
        SCOPED_FREE char *stack = spell_thread_stack(sheet->view, thread, UINT32_MAX);
        print_wrapped(sheet->out, sheet->columns, LABEL_WIDTH + 4, "%*s  %s in %s", LABEL_WIDTH, "",
                      run->ending == RUN_STILL_RUNNING ? "is" : "was", stack);
    }
}

/* Of the paths that were selected, where a heap's own figures are of the whole process. */
static void print_memory(const struct sheet *sheet)
{
    const char *label = "Memory";
    for (const struct weight *weight = weights; weight < weights + WEIGHT_COUNT; weight++) {
        if (!weight_is_of_heap(weight) || !view_knows(sheet->view, weight->metric))
            continue;
        print_text(sheet, label,
                   describe_weight(sheet->arena, weight, view_sum(sheet->view, weight->metric)));
        label = "";
    }
}

static size_t count_functions(const struct view *view)
{
    SCOPED_FREE bool *is_seen = allocate(view->profile->frames.count, sizeof(*is_seen));
    size_t count = 0;
    for (uint32_t i = 1; i < view->node_count; i++) {
        count += !is_seen[view->nodes[i].frame] && frame_is_function(view_frame(view, i));
        is_seen[view->nodes[i].frame] = true;
    }
    return count;
}

static void print_totals(const struct sheet *sheet)
{
    static const struct {
        enum metric metric;
        const char *fate;
    } fates[] = {
        {METRIC_RETURNS, "returned"},
        {METRIC_JUMPS, "left by a jump"},
        {METRIC_OPEN, "still open"},
        {METRIC_UNDECIDED, "left by a jump or open"},
    };
    const struct view *view = sheet->view;
    print_text(sheet, "Selection", view->settings.selection);
    if (view_knows(view, METRIC_CALLS) || (view->node_count == 1 && !view->summary.is_imported))
        print_text(sheet, "Calls", format_count(view_sum(view, METRIC_CALLS)).text);
    for (size_t i = 0; i < COUNT_OF(fates); i++)
        if (view_sum(view, fates[i].metric))
            print_fact(sheet, "", "  %s %s", format_count(view_sum(view, fates[i].metric)).text,
                       fates[i].fate);
    if (view_knows(view, METRIC_SELF_NS))
        print_fact(sheet, "Time", "%s%s, summed over threads%s",
                   inexact_signs(view_is_open_ended(view, METRIC_SELF_NS), view->places[ROOT_NODE].estimated),
                   format_duration((double)view_sum(view, METRIC_SELF_NS)).text,
                   !view->summary.knows_overhead ? ""
                   : view->settings.raw_times    ? ", with the overhead"
                                                 : ", less the overhead");
    if (view_knows(view, METRIC_CPU_NS))
        print_fact(sheet, "", "  %s", describe_split(sheet->arena, &view->sums));
    if (view->profile->times.runs)
        print_fact(sheet, "", "  %s", describe_join(sheet->arena, &view->profile->times));
    const struct weight amount = amount_weight(view->profile);
    if (view_knows(view, METRIC_AMOUNT))
        print_text(sheet, "Amount", describe_weight(sheet->arena, &amount, view_sum(view, METRIC_AMOUNT)));
    if (view->summary.is_imported && view_sum(view, METRIC_SAMPLES))
        print_text(sheet, "Samples", format_count(view_sum(view, METRIC_SAMPLES)).text);
    if (view->settings.selection || !view->heaps)
        print_memory(sheet);

    print_text(sheet, "Functions", format_count(count_functions(view)).text);
    print_fact(sheet, "Paths", "%s, up to %s deep", format_count(view->node_count - 1).text,
               format_count(view->max_depth).text);
}

static void print_counted_modules(const struct sheet *sheet)
{
    if (!view_knows(sheet->view, METRIC_CALLS))
        return;
    const struct modules modules = list_modules_of_view(sheet->arena, sheet->view);
    const char *label = "Counted", *others = NULL;
    for (const struct module_counts *at = modules.items; at && at < modules.items + modules.count; at++) {
        if (!at->function_count) {
            others = arena_join(sheet->arena, others, ", ", at->name);
            continue;
        }
        print_fact(sheet, label, "%s: %s of %s function%s", at->name,
                   describe_weight(sheet->arena, &weights[WEIGHT_CALLS], at->calls),
                   format_count(at->function_count).text, plural(at->function_count));
        label = "";
    }
    if (modules.zone_entries)
        print_fact(sheet, label, "zones: %s",
                   describe_weight(sheet->arena, &weights[WEIGHT_CALLS], modules.zone_entries));
    if (others)
        print_fact(sheet, "Not counted",
                   "%s: known only from samples, and from the calls that counted code made", others);
}

static void print_heaps(const struct sheet *sheet, const struct heap *heaps)
{
    for (const struct heap *heap = heaps; heap; heap = heap->next)
        print_heap(sheet->out, sheet->columns, LABEL_WIDTH, heap);
}

static void print_agreement(const struct sheet *sheet, const char *label, const struct weight *weight,
                            const struct agreement *runs)
{
    if (weight->metric != METRIC_CALLS)
        print_fact(sheet, label,
                   "%s to %s a run, with a standard deviation of %s; %s is the heaviest in %s of %s runs",
                   format_weight(weight, (double)runs->least).text,
                   describe_weight(sheet->arena, weight, runs->greatest),
                   format_fraction(runs->deviation).text,
                   brief_name(sheet->arena, sheet->view, runs->top_frame), format_count(runs->top_count).text,
                   format_count(runs->run_count).text);
    else if (!runs->varying_count)
        print_fact(sheet, label, "every function is called equally often in all %s runs",
                   format_count(runs->run_count).text);
    else
        print_fact(
            sheet, label,
            "the counts of %s of %s functions vary; %s are called in all %s runs, which make %s to %s calls",
            format_count(runs->varying_count).text, format_count(runs->function_count).text,
            format_count(runs->shared_count).text, format_count(runs->run_count).text,
            format_count(runs->least).text, format_count(runs->greatest).text);
}

static void print_overlap(const struct sheet *sheet, const char *label, const struct weight *weight,
                          const struct agreement *runs)
{
    const char *least = "";
    if (thousandths(runs->least_overlap) < thousandths(runs->mean_overlap))
        least = arena_print(sheet->arena, "; least in %s, with %s", run_origin(runs->least_typical),
                            format_fraction(runs->least_overlap).text);
    print_fact(sheet, label, "%s of a run's %s %s in the same functions as the other runs'%s",
               format_fraction(runs->mean_overlap).text, weight->meaning,
               weight->unit == UNIT_COUNT ? "are" : "is", least);
}

/* Says how alike the runs are, in calls and in the view's weight. */
static void print_stability(const struct sheet *sheet)
{
    const struct weight *calls = &weights[WEIGHT_CALLS], *weight = sheet->view->settings.weight;
    const struct stability *stability = sheet->view->profile->stability;
    const struct agreement in_calls = stability_agreement(stability, METRIC_CALLS);
    const struct agreement in_weight =
        stability_agreement(weight->metric == METRIC_CALLS ? NULL : stability, weight->metric);
    if (in_calls.run_count)
        print_agreement(sheet, "Stability", calls, &in_calls);
    if (in_weight.run_count)
        print_agreement(sheet, in_calls.run_count ? "" : "Stability", weight, &in_weight);
    if (in_calls.run_count)
        print_overlap(sheet, "Overlap", calls, &in_calls);
    if (in_weight.run_count)
        print_overlap(sheet, in_calls.run_count ? "" : "Overlap", weight, &in_weight);
}

static void print_runs(const struct sheet *sheet, const char *heading, const struct run *runs)
{
    for (const struct run *run = runs; run; run = run->next) {
        print_process(sheet, heading, run);
        print_conditions(sheet, run);
        if (!run->is_imported) {
            print_recording(sheet, run);
            print_sampling(sheet, run);
            print_timeline(sheet, run);
        }
        print_build(sheet, run);
        print_threads(sheet, run);
        print_labels(sheet, run);
        print_heaps(sheet, run->heaps);
        fputc('\n', sheet->out);
        arena_deinit(sheet->arena);
    }
}

bool write_info(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    SCOPED(arena_deinit) struct arena arena = {0};
    const struct sheet sheet = {out, view, options->columns, &arena};
    print_runs(&sheet, "Input", view->profile->runs);
    print_runs(&sheet, "Times from", view->profile->times.runs);
    print_totals(&sheet);
    print_counted_modules(&sheet);
    print_stability(&sheet);
    if (view->profile->run_count > 1)
        print_heaps(&sheet, view->heaps);
    return true;
}
