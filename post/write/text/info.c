/* The facts about each run, and about what the report covers. */
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/view/label_totals.h"
#include "post/write/heap_facts.h"
#include "post/write/phrases.h"
#include "post/write/text/page.h"
#include "post/write/text/stability_facts.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LABEL_WIDTH = 12, NS_PER_SECOND = 1000 * 1000 * 1000 };

struct sheet {
    FILE *out;
    const struct view *view;
    size_t columns;
};

static PRINTF_FORMAT(3, 4) void print_fact(const struct sheet *sheet, const char *label, const char *format,
                                           ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = allocate_text_list(format, arguments);
    va_end(arguments);
    print_wrapped(sheet->out, sheet->columns, LABEL_WIDTH + 2, "%-*s%s", LABEL_WIDTH, label, text);
    free(text);
}

static void print_start(const struct sheet *sheet, uint64_t unix_ns)
{
    time_t seconds = (time_t)(unix_ns / NS_PER_SECOND);
    struct tm parts;
    char text[64];
    if (gmtime_r(&seconds, &parts) && strftime(text, sizeof(text), "%Y-%m-%d %H:%M:%S UTC", &parts))
        print_fact(sheet, "Started", "%s", text);
}

static void print_origin(const struct sheet *sheet, const struct run_saved *saved)
{
    print_fact(sheet, "Saved from", "%s%s%s", saved->origin, saved->selection ? ", with " : "",
               saved->selection ? saved->selection : "");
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
    if (run->saved.shown_quotation)
        print_fact(sheet, "Warning", "%s", run->saved.shown_quotation);
    if (run->host)
        print_fact(sheet, "Host", "%s", run->host);
    if (run->has_rank)
        print_fact(sheet, "Rank", "%u%s%s%s%s", run->rank, run->rank_count ? " of " : "",
                   run->rank_count ? format_count(run->rank_count).text : "", run->job ? ", in job " : "",
                   run->job ? run->job : "");
    if (run->pid && !run->parent_pid && run->is_imported)
        print_fact(sheet, "Process", "%u", run->pid);
    else if (run->pid)
        print_fact(sheet, "Process", "%u, %s %u", run->pid, run->forked ? "forked from" : "child of",
                   run->parent_pid);
    if (run->start_unix_ns)
        print_start(sheet, run->start_unix_ns);
    if (run->since)
        print_fact(sheet, "Since", "%s, taken %s after the start", run->since,
                   format_duration((double)run->since_ns).text);
    if (run->duration_ns)
        print_fact(sheet, "Duration", "%s%s", run->end_unknown ? ">" : "",
                   format_duration((double)run->duration_ns).text);
    if (run->paused_ns || run->is_paused)
        print_fact(sheet, "Paused", "for %s of that%s", format_duration((double)run->paused_ns).text,
                   run->is_paused ? ", and at the end" : "");
    if (run->threads_left_out)
        print_fact(sheet, "Left out", "%s %s not selected", format_count(run->threads_left_out).text,
                   run->threads_left_out == 1 ? "thread was" : "threads were");
    if (run->ending != RUN_ENDING_UNKNOWN)
        print_fact(sheet, "State", "%s", run_ending_infos[run->ending].phrase);
}

static void print_conditions(const struct sheet *sheet, const struct run *run)
{
    struct arena arena = {0};
    if (run->tag_count)
        print_fact(sheet, "Tags", "%s",
                   label_set_text(&arena, &(struct label_set){run->tags, run->tag_count}));
    arena_deinit(&arena);
    if (run->compiler)
        print_fact(sheet, "Compiler", "%s", run->compiler);
    if (run->cpu)
        print_fact(sheet, "CPU", "%s", run->cpu);
    uint64_t threads = run_thread_count(run);
    if (run->cpu_count)
        print_fact(sheet, run->cpu ? "" : "CPU", "%u available, for %s recorded thread%s", run->cpu_count,
                   format_count(threads).text, plural(threads));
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
    if (run->clock)
        print_fact(sheet, "Clock", "%s", run->clock);
    if (run->counted_cost_ns > 0)
        print_fact(sheet, "Hook cost", "%s for a counted call", format_duration(run->counted_cost_ns).text);
    if (run->timed_cost_ns > 0 && run->timing != RUN_TIMING_OFF)
        print_fact(sheet, "", "%s for a timed call", format_duration(run->timed_cost_ns).text);
    if (run->knows_overhead)
        print_fact(sheet, "Overhead", "~%s, summed over threads",
                   format_duration((double)run->overhead_ns).text);
    if (run->budget)
        print_fact(sheet, "Budget", "%s", format_size(run->budget).text);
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
    if (sampling->unwind)
        print_fact(sheet, "Unwinding", "%s", sampling->unwind);
}

static void print_samples(const struct sheet *sheet, const struct run_sampling *sampling)
{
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
        print_fact(sheet, "CPU time", "%s by the process's clock, of which %s is on no path",
                   format_duration((double)sampling->cpu_ns).text,
                   format_duration((double)sampling->unplaced_cpu_ns).text);
}

static void print_waits(const struct sheet *sheet, const struct run *run)
{
    const struct run_sampling *sampling = &run->sampling;
    if (!counted_any(run))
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
        print_samples(sheet, &run->sampling);
        print_waits(sheet, run);
    }
}

/* Adds up the selected threads' timelines. `complete_from_ns` is the latest among those that lost events. */
static size_t add_up_timelines(const struct run *run, struct timeline *sums)
{
    size_t without = 0;
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        const struct timeline *timeline = thread->timeline;
        if (!timeline || !thread_selected_sums(thread, NULL))
            continue;
        without += !timeline->recorded && timeline->slowest_count > 0;
        sums->recorded |= timeline->recorded;
        sums->event_count += timeline->event_count;
        sums->overwritten_events = saturating_add(sums->overwritten_events, timeline->overwritten_events);
        sums->dropped_events = saturating_add(sums->dropped_events, timeline->dropped_events);
        sums->untimed_calls = saturating_add(sums->untimed_calls, timeline->untimed_calls);
        if (timeline->overwritten_events && timeline->complete_from_ns > sums->complete_from_ns)
            sums->complete_from_ns = timeline->complete_from_ns;
    }
    return without;
}

static void print_timeline(const struct sheet *sheet, const struct run *run)
{
    struct timeline sums = {0};
    size_t without = add_up_timelines(run, &sums);
    if (!sums.recorded) {
        print_fact(sheet, "Timeline", "none");
        return;
    }
    print_fact(sheet, "Timeline", "%s event%s", format_count(sums.event_count).text,
               plural(sums.event_count));
    if (sums.overwritten_events)
        print_fact(sheet, "", "  %s earlier ones were overwritten; it is complete from %s after the start",
                   format_count(sums.overwritten_events).text,
                   format_duration((double)sums.complete_from_ns).text);
    if (sums.dropped_events)
        print_fact(sheet, "", "  up to %s were dropped", format_count(sums.dropped_events).text);
    uint64_t absent = saturating_add(sums.untimed_calls, run->truncated_calls);
    if (absent)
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
        print_fact(sheet, i ? "" : "Build", "%s", run->build_notes[i]);
}

static void print_sums(const struct sheet *sheet, const char *heading, const char *name,
                       const struct measures *measures)
{
    struct arena arena = {0};
    const uint64_t *sums = measures->values;
    const char *facts = NULL;
    if (measures_know(measures, METRIC_CALLS))
        facts = arena_print(&arena, "%s call%s", format_count(sums[METRIC_CALLS]).text,
                            plural(sums[METRIC_CALLS]));
    bool is_open_ended = (measures->marks & MARK_LAST_SEEN) && measures_know(measures, METRIC_SELF_NS);
    if (sums[METRIC_SELF_NS] || is_open_ended)
        facts = arena_join(&arena, facts, ", ",
                           arena_print(&arena, "%s%s", is_open_ended ? ">" : "",
                                       format_duration((double)sums[METRIC_SELF_NS]).text));
    if (sums[METRIC_BLOCKED_NS] || sums[METRIC_PREEMPTED_NS])
        facts = arena_print(&arena, "%s (%s)", facts ? facts : "", describe_split(&arena, measures));
    const struct weight others[] = {amount_weight(sheet->view->profile), weights[WEIGHT_ALLOC_BYTES]};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (sums[others[i].metric])
            facts =
                arena_join(&arena, facts, ", ", describe_weight(&arena, &others[i], sums[others[i].metric]));
    if (!facts && sums[METRIC_SAMPLES])
        facts = describe_weight(&arena, &weights[WEIGHT_SAMPLES], sums[METRIC_SAMPLES]);
    print_fact(sheet, heading, "%s: %s", name, facts ? facts : "nothing recorded");
    arena_deinit(&arena);
}

static void print_labels(const struct sheet *sheet, const struct run *run)
{
    struct label_totals totals = {0};
    label_totals_add(&totals, run, true);
    for (size_t i = 0; i < totals.count; i++) {
        char *name = allocate_text("%s=%s", totals.items[i].label.key, totals.items[i].label.value);
        print_sums(sheet, i ? "" : "Labels", name, &totals.items[i].sums);
        free(name);
    }
    label_totals_deinit(&totals);
}

static void print_threads(const struct sheet *sheet, const struct run *run)
{
    const char *heading = "Threads";
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        struct measures sums;
        if (!thread_selected_sums(thread, &sums) || !thread->thread_count || !thread_is_known(run, thread))
            continue;
        char *name = thread_label(thread);
        print_sums(sheet, heading, name, &sums);
        free(name);
        heading = "";
        if (thread->stack_depth) {
            char *prefix = allocate_text("%*s  %s in ", LABEL_WIDTH, "",
                                         run->ending == RUN_STILL_RUNNING ? "is" : "was");
            print_stack(sheet->out, sheet->columns, prefix, sheet->view, thread, UINT32_MAX);
            free(prefix);
        }
    }
}

/* Of the paths that were selected, where a heap's own figures are of the whole process. */
static void print_memory(const struct sheet *sheet)
{
    struct arena arena = {0};
    const char *label = "Memory";
    for (const struct weight *weight = weights; weight < weights + WEIGHT_COUNT; weight++) {
        if (!weight_is_of_heap(weight) || !view_knows(sheet->view, weight->metric))
            continue;
        print_fact(sheet, label, "%s",
                   describe_weight(&arena, weight, view_sum(sheet->view, weight->metric)));
        label = "";
    }
    arena_deinit(&arena);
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
    const struct place *all = &view->places[ROOT_NODE];
    if (view->settings.selection)
        print_fact(sheet, "Selection", "%s", view->settings.selection);
    if (view_knows(view, METRIC_CALLS) || (view->node_count == 1 && !view->summary.is_imported))
        print_fact(sheet, "Calls", "%s", format_count(view_sum(view, METRIC_CALLS)).text);
    for (size_t i = 0; i < COUNT_OF(fates); i++)
        if (view_sum(view, fates[i].metric))
            print_fact(sheet, "", "  %s %s", format_count(view_sum(view, fates[i].metric)).text,
                       fates[i].fate);
    if (view_knows(view, METRIC_SELF_NS))
        print_fact(sheet, "Time", "%s%s%s, summed over threads%s",
                   view_is_open_ended(view, METRIC_SELF_NS) ? ">" : "", all->estimated ? "~" : "",
                   format_duration((double)view_sum(view, METRIC_SELF_NS)).text,
                   !view->summary.knows_overhead ? ""
                   : view->settings.raw_times    ? ", with the overhead"
                                                 : ", less the overhead");
    struct arena arena = {0};
    if (view_knows(view, METRIC_CPU_NS))
        print_fact(sheet, "", "  %s", describe_split(&arena, &view->sums));
    if (view->profile->times.runs)
        print_fact(sheet, "", "  %s", describe_join(&arena, &view->profile->times));
    const struct weight amount = amount_weight(view->profile);
    if (view_knows(view, METRIC_AMOUNT))
        print_fact(sheet, "Amount", "%s", describe_weight(&arena, &amount, view_sum(view, METRIC_AMOUNT)));
    if (view->summary.is_imported && view_sum(view, METRIC_SAMPLES))
        print_fact(sheet, "Samples", "%s", format_count(view_sum(view, METRIC_SAMPLES)).text);
    arena_deinit(&arena);
    if (view->settings.selection || !view->heaps)
        print_memory(sheet);

    struct functions functions;
    functions_init(&functions, view);
    struct map ids = {0};
    for (size_t i = 0; i < functions.count; i++)
        if (frame_is_function(functions.items[i].frame))
            map_intern(&ids, functions.items[i].frame->id, 0);
    functions_deinit(&functions);
    print_fact(sheet, "Functions", "%s", format_count(ids.count).text);
    map_deinit(&ids);
    print_fact(sheet, "Paths", "%s, up to %s deep", format_count(view->node_count - 1).text,
               format_count(view->max_depth).text);
}

static void print_heaps(const struct sheet *sheet, const struct heap *heaps)
{
    for (const struct heap *heap = heaps; heap; heap = heap->next)
        print_heap(sheet->out, sheet->columns, LABEL_WIDTH, heap);
}

static void print_stability(const struct sheet *sheet)
{
    struct arena arena = {0};
    const struct weight *weight = sheet->view->settings.weight;
    struct stability_facts facts[2] = {describe_stability(&arena, sheet->view, &weights[WEIGHT_CALLS])};
    if (weight->metric != METRIC_CALLS)
        facts[facts[0].stability != NULL] = describe_stability(&arena, sheet->view, weight);
    for (size_t i = 0; i < COUNT_OF(facts) && facts[i].stability; i++)
        print_fact(sheet, i ? "" : "Stability", "%s", facts[i].stability);
    for (size_t i = 0; i < COUNT_OF(facts) && facts[i].overlap; i++)
        print_fact(sheet, i ? "" : "Overlap", "%s", facts[i].overlap);
    arena_deinit(&arena);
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
    }
}

bool write_info(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)error;
    const struct sheet sheet = {out, view, options->columns};
    print_runs(&sheet, "Input", view->profile->runs);
    print_runs(&sheet, "Times from", view->profile->times.runs);
    print_totals(&sheet);
    print_stability(&sheet);
    if (view->profile->run_count > 1)
        print_heaps(&sheet, view->heaps);
    return true;
}
