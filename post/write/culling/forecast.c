#include "post/write/culling/forecast.h"

#include "post/support/numbers.h"

#include <math.h>
#include <string.h>

#define OPTION "--suggest-excludes"

/* Costs that no trace tells apart from the rest. */
static const double sampling_factor = 1.03;
static const double start_ns = 1e6;
static const double new_path_ns = 2000;

/* The calls that remain are the rarer ones, whose nodes and branches are colder. The last cost this much
 * more. */
static const double cold_call_surcharge = 0.25;

/* Code that counts inline has a few costs of its own. A call from an excluded function must look for its
 * block, and is not inlined. One to an excluded function keeps this share of a call's cost, for the caller's
 * part. */
static const double from_excluded_ns = 6;
static const double to_excluded_share = 0.75;
static const double jump_ns = 100;
static const double most_timing_share = 1.0 / 24; /* of the run; past it, the runtime times far fewer calls */

/* Without a plain run: calling the hooks takes a few instructions in the program's own code. They are taken
 * as this share of the hooks' calibrated cost, and as no more than this share of the program's time. */
static const double call_site_share = 0.25;
static const double most_call_site_time = 0.5;

/* Where calls are few, most of the overhead is the sampler's. A call is charged at most this many times the
 * calibrated cost of a timed one, and what is left stays whatever is excluded. */
static const double most_call_cost = 4;

enum { ENOUGH_SAMPLES = 100 };

/* What the recorder has to do in a run. */
struct load {
    uint64_t calls;
    double timed_calls;
    double paths;
    double from_excluded, to_excluded, jumps; /* calls */
};

/* The runs that were counted, added up. */
struct counted {
    struct measures sums;
    double overhead_ns;
    double counted_cost_ns, timed_cost_ns; /* the mean over all calls */
    uint64_t samples;
    double inline_share; /* of the calls */
};

struct culled_path {
    uint64_t calls, total_ns;
};

static bool is_excluded(const struct forecast *forecast, uint32_t node, uint32_t count)
{
    return node != ROOT_NODE && forecast->candidates->ranks[forecast->view->nodes[node].frame] < count;
}

/* The callees of an excluded function move to its caller, where their paths may merge. */
static struct load load_without(const struct forecast *forecast, uint32_t count)
{
    const struct view *view = forecast->view;
    SCOPED_FREE uint32_t *path_of = allocate(view->node_count, sizeof(*path_of));
    SCOPED_FREE struct culled_path *paths = allocate(view->node_count, sizeof(*paths));
    SCOPED(map_deinit) struct map children = {0};
    struct load load = {0};
    for (uint32_t i = 1; i < view->node_count; i++) {
        const struct node *node = &view->nodes[i];
        double calls = (double)node->measures.values[METRIC_CALLS];
        bool has_excluded_caller = is_excluded(forecast, node->parent, count);
        path_of[i] = path_of[node->parent];
        if (!measures_know(&node->measures, METRIC_CALLS))
            continue;
        if (is_excluded(forecast, i, count)) {
            load.to_excluded += has_excluded_caller ? 0 : calls;
            continue;
        }
        load.from_excluded += has_excluded_caller ? calls : 0;
        load.jumps += (double)node->measures.values[METRIC_JUMPS];
        path_of[i] = map_intern(&children, pair_key(path_of[i], node->frame), (uint32_t)children.count + 1);
        const struct measures total = view_total(view, i);
        struct culled_path *path = &paths[path_of[i]];
        saturating_add_to(&path->calls, node->measures.values[METRIC_CALLS]);
        saturating_add_to(&path->total_ns, unpreempted_ns(&total));
    }

    load.paths = (double)children.count;
    for (const struct culled_path *path = paths + 1; path <= paths + children.count; path++) {
        bool is_skipped = path->calls > FREQUENT_CALLS && path->total_ns / path->calls < SHORT_CALL_NS;
        saturating_add_to(&load.calls, path->calls);
        load.timed_calls += is_skipped ? FREQUENT_CALLS : (double)path->calls;
    }
    return load;
}

static double cost_beside_calls(const struct forecast *forecast, const struct load *load)
{
    double inline_ns = load->from_excluded * from_excluded_ns +
                       load->to_excluded * to_excluded_share * forecast->call_ns + load->jumps * jump_ns;
    double timing_ns = load->timed_calls * forecast->timed_ns;
    double spared_ns = fmax(timing_ns - forecast->plain_ns * most_timing_share, 0);
    return timing_ns + load->paths * new_path_ns + forecast->inline_share * (inline_ns - spared_ns);
}

struct prediction predict(const struct forecast *forecast, uint32_t count)
{
    struct load load = load_without(forecast, count);
    double removed = fmax(1 - (double)load.calls / (double)forecast->view->summary.calls, 0);
    double call_ns = forecast->call_ns * (1 + cold_call_surcharge * removed);
    double ns = forecast->fixed_ns + (double)load.calls * call_ns + cost_beside_calls(forecast, &load);
    return (struct prediction){ns / forecast->plain_ns, load.calls};
}

/* A run with hooks is no measure of the plain build, even if it was named after --times-from. */
static bool has_plain_times(const struct view *view)
{
    const struct run *run = view->profile->times.runs;
    for (; run; run = run->next)
        if (!run->sampling.without_hooks && !run->is_imported)
            return false;
    return view->profile->times.runs && view_sum(view, METRIC_SELF_NS);
}

/* The cost is known only for a process as a whole, or from a snapshot on. */
static bool check_whole(const struct view *view, struct error *error)
{
    const struct run *run = view->profile->runs;
    const char *selection = view->settings.selection;
    if (selection && run->since && strlen(selection) == strlen("--since ") + strlen(run->since))
        selection = NULL;
    bool raw_times = view->settings.raw_times;
    for (; !selection && !raw_times && run; run = run->next) {
        selection = run->since ? NULL : run->saved.selection;
        raw_times = run->saved.raw_times;
    }
    if (!selection && !raw_times)
        return true;
    return fail(error, "Name the recorded trace, without options that select, shape or keep raw times.",
                "%s: " OPTION " needs the whole run less the profiler's cost, and this is with %s",
                view->profile->runs->input, selection ? selection : "--raw-times");
}

static bool check_run(const struct run *run, const struct measures *sums, bool has_plain, struct error *error)
{
    if (run->sampling.without_hooks || (sums->known && !measures_know(sums, METRIC_CALLS)))
        return fail(error,
                    "Name the trace of a build with hooks. One without them can go after --times-from.",
                    "%s: " OPTION " needs counts, and this input has none", run->input);
    if (!sums->values[METRIC_CALLS])
        return true;
    if (!run->knows_overhead)
        return fail(error, "Name a trace that a program built with iflame-cc or iflame-c++ recorded.",
                    "%s: " OPTION " needs the cost of the hooks, and this input lacks it", run->input);
    if (!measures_know(sums, METRIC_SELF_NS))
        return fail(error, "Run the program again without IFLAME_TIMING=off.",
                    "%s: " OPTION " needs times, and this input has none", run->input);
    /* Calibration alone can miss most of the cost, which then passes for the program's own time. */
    if (!has_plain && !sampler_name(&run->sampling))
        return fail(error,
                    "Run the program again without IFLAME_SAMPLE=off, or add --times-from with the trace of "
                    "a build with --iflame-no-hooks.",
                    "%s: " OPTION " needs samples to tell the hooks' time from the program's, and this run "
                    "was not sampled",
                    run->input);
    return true;
}

static bool add_up_runs(struct counted *counted, const struct view *view, bool has_plain, struct error *error)
{
    double all_calls = fmax((double)view->summary.calls, 1);
    for (const struct run *run = view->profile->runs; run; run = run->next) {
        struct measures sums = {0};
        for (const struct thread *thread = run->threads; thread; thread = thread->next)
            measures_add_sums(&sums, &thread->sums);
        if (!check_run(run, &sums, has_plain, error))
            return false;
        double share = (double)sums.values[METRIC_CALLS] / all_calls;
        measures_add_sums(&counted->sums, &sums);
        counted->overhead_ns += (double)run->overhead_ns;
        counted->counted_cost_ns += share * run->counted_cost_ns;
        counted->timed_cost_ns += share * run->timed_cost_ns;
        counted->inline_share += run->counts_inline ? share : 0;
        counted->samples += run->sampling.samples;
    }
    return true;
}

/* Time that no sampler split counts as running. */
static double busy_ns(const struct measures *sums, bool includes_waits)
{
    uint64_t ns = unpreempted_ns(sums);
    return (double)(includes_waits ? ns : saturating_subtract(ns, sums->values[METRIC_BLOCKED_NS]));
}

bool forecast_init(struct forecast *forecast, const struct view *view, const struct candidates *candidates,
                   struct error *error)
{
    bool has_plain = has_plain_times(view);
    struct counted counted = {0};
    if (!add_up_runs(&counted, view, has_plain, error) || !check_whole(view, error))
        return false;

    bool includes_waits = !measures_know(&counted.sums, METRIC_CPU_NS);
    double calls = (double)view->summary.calls;
    double program_ns = busy_ns(&counted.sums, includes_waits);
    /* Inline counters often serve several calls, and all their instructions are in the overhead. */
    double least_call_ns = counted.counted_cost_ns * (1 - counted.inline_share);
    double call_sites_ns = fmin(calls * least_call_ns * call_site_share, program_ns * most_call_site_time);
    double hookless_ns = has_plain ? busy_ns(&view->sums, includes_waits) : program_ns - call_sites_ns;
    if (calls == 0 || hookless_ns == 0)
        return fail(error, "Run the program for longer, with recording on.",
                    "%s: " OPTION " needs calls and their running time, and this run has too little",
                    view->profile->runs->input);

    *forecast = (struct forecast){
        .view = view,
        .candidates = candidates,
        .plain_ns = hookless_ns / sampling_factor,
        .fixed_ns = hookless_ns + start_ns * (double)count_merged_runs(view->profile->runs),
        .timed_ns = fmax(counted.timed_cost_ns - counted.counted_cost_ns, 0),
        .inline_share = counted.inline_share,
        .is_plain_measured = has_plain,
        .includes_waits = includes_waits,
        .has_few_samples = (has_plain ? view_sum(view, METRIC_SAMPLES) : counted.samples) < ENOUGH_SAMPLES,
    };
    /* The overhead holds preemption in the same proportion as the program's time does. */
    double preempted_ns = (double)counted.sums.values[METRIC_PREEMPTED_NS];
    double hooks_ns = counted.overhead_ns * (program_ns > 0 ? program_ns / (program_ns + preempted_ns) : 1);
    const struct load load = load_without(forecast, 0);
    double calls_ns = program_ns + hooks_ns - hookless_ns - cost_beside_calls(forecast, &load);
    forecast->call_ns = fmax(fmin(calls_ns / calls, counted.timed_cost_ns * most_call_cost), least_call_ns);
    forecast->fixed_ns += fmax(calls_ns - calls * forecast->call_ns, 0);
    return true;
}
