#include "post/commands/report/diff_steps.h"
#include "post/commands/report/notes/notes.h"
#include "post/commands/report/shaping.h"
#include "post/commands/report/weight.h"
#include "post/model/units.h"
#include "post/transform/shape.h"

/* Notes what is known of each run before its tree changes. */
static void describe_runs(struct diff_report *report)
{
    for (struct diff_run *run = report->runs; run < report->runs + report->run_count; run++) {
        run->sums = tree_sum(&run->tree);
        struct run *copy = profile_add_run(report->profile, run->run->input);
        *copy = *run->run;
        copy->next = NULL;
        copy->unit = run->timed_run->unit;
    }
}

/* A copy would pass for a run that agrees with it perfectly. */
static void note_repeated_runs(struct diff_report *report)
{
    for (size_t i = 0; i < report->run_count; i++) {
        const struct run *run = report->runs[i].timed_run;
        for (size_t j = i < report->run_counts[BEFORE] ? 0 : report->run_counts[BEFORE]; j < i; j++) {
            const struct run *other = report->runs[j].timed_run;
            if (run->start_unix_ns && run->start_unix_ns == other->start_unix_ns && run->pid == other->pid)
                profile_notice(report->profile, NOTICE_WARNING,
                               "%s is the same run as %s, so the noise looks smaller than it is", run->input,
                               other->input);
        }
    }
}

static bool align_units(struct diff_report *report, struct error *error)
{
    const struct run *first = NULL;
    uint32_t decimals = 0;
    for (const struct run *run = report->profile->runs; run; run = run->next) {
        if (!run->unit.name)
            continue;
        first = first ? first : run;
        decimals = run->unit.decimals > decimals ? run->unit.decimals : decimals;
        if (!check_same_unit(first, run,
                             "Compare profiles of one kind; --event chooses among those of a file.", error))
            return false;
    }
    struct diff_run *at = report->runs;
    for (struct run *run = report->profile->runs; run; run = run->next, at++) {
        if (!shift_amounts(&at->tree, run->unit.decimals, decimals, error))
            return false;
        run->unit.decimals = decimals;
    }
    return true;
}

static const struct run *first_without(const struct diff_report *report, enum metric metric)
{
    for (size_t i = 0; i < report->run_count; i++)
        if (!measures_know(&report->runs[i].sums, metric))
            return report->runs[i].timed_run;
    return NULL;
}

/* Takes the first run's weight if all have it. Only a default falls back. */
static bool choose_shared_weight(struct diff_report *report, struct error *error)
{
    const struct weight *weight = &weights[WEIGHT_TIME];
    for (size_t i = report->run_count; i-- > 0;) {
        struct view_settings own = report->options->view;
        if (!choose_weight(&own, &report->runs[i].tree, report->origins[i], error))
            return false;
        weight = own.weight;
    }
    const struct run *lacking = first_without(report, weight->metric);
    if (lacking && (report->options->view.weight || first_without(report, METRIC_CALLS)))
        return fail(error, "Compare profiles of one kind, or name a --weight that all have.",
                    "%s measures %s, but %s does not", report->runs->timed_run->input, weight->meaning,
                    lacking->input);
    if (lacking)
        profile_notice(report->profile, NOTICE_HINT, "%s has no %s, so only counts are compared",
                       lacking->input, weight->meaning);
    struct weight *kept = arena_allocate(&report->profile->arena, 1, sizeof(*kept));
    *kept = lacking                           ? weights[WEIGHT_CALLS]
            : weight->metric == METRIC_AMOUNT ? amount_weight(report->profile)
                                              : *weight;
    report->settings.view.weight = kept;
    return true;
}

static void merge_runs(struct tree *merged, const struct diff_report *report)
{
    tree_init(merged);
    for (size_t i = 0; i < report->run_count; i++)
        tree_merge(merged, ROOT_NODE, &report->runs[i].tree);
}

static bool divide_by_calls(struct diff_report *report, const bool *is_named, struct error *error)
{
    for (struct diff_run *run = report->runs; run < report->runs + report->run_count; run++) {
        run->divisor = 0;
        for (uint32_t i = 0; i < run->tree.count; i++)
            if (is_named[run->tree.nodes[i].frame])
                run->divisor += (double)run->tree.nodes[i].measures.values[METRIC_CALLS];
        if (run->divisor == 0)
            return fail(error,
                        "Name a function that every run calls and counts. For a library function, add "
                        "--library-calls.",
                        "%s: --per-call: no call of '%s' was counted", run->run->input,
                        report->settings.per_call);
    }
    return true;
}

/* The function is counted before --focus or --hide can take it out. */
static bool find_divisors(struct diff_report *report, struct error *error)
{
    struct tree merged;
    SCOPED(view_deinit) struct view view;
    merge_runs(&merged, report);
    struct view_settings settings = report->settings.view;
    settings.inverted = false;
    view_init(&view, report->profile, &merged, &settings);
    SCOPED_FREE bool *is_named = diff_find_function(&view, "--per-call", report->settings.per_call, error);
    return is_named && divide_by_calls(report, is_named, error);
}

static const struct run_module *find_unusable_executable(const struct diff_report *report)
{
    for (const struct diff_run *at = report->runs; at < report->runs + report->run_count; at++)
        for (size_t i = 0; i < at->timed_run->module_count; i++)
            if (at->timed_run->modules[i].is_main && at->timed_run->modules[i].problem)
                return &at->timed_run->modules[i];
    return NULL;
}

/* Returns, for each frame, whether it is code that only samples saw. The caller frees the array. */
static bool *find_uncounted(const struct diff_report *report)
{
    const struct frames *frames = &report->profile->frames;
    bool *uncounted = allocate(frames->count, sizeof(*uncounted));
    for (uint32_t i = 0; i < frames->count; i++)
        uncounted[i] = frame_is_function(&frames->items[i]) || frames->items[i].kind == FRAME_LINE;
    for (const struct diff_run *run = report->runs; run < report->runs + report->run_count; run++)
        for (uint32_t i = 0; i < run->tree.count; i++)
            uncounted[run->tree.nodes[i].frame] &= !measures_know(&run->tree.nodes[i].measures, METRIC_CALLS);
    return uncounted;
}

/* Without its executable a run cannot tell a function from the code without hooks that was inlined into it.
 * That code would seem new on the other side, and the function faster. */
static void level_detail(struct diff_report *report)
{
    const struct run_module *module = find_unusable_executable(report);
    if (!module || first_without(report, METRIC_CALLS) ||
        report->settings.view.weight->metric == METRIC_CALLS)
        return;
    SCOPED_FREE bool *uncounted = find_uncounted(report);
    for (size_t i = 0; i < report->run_count; i++)
        shape_hide(&report->runs[i].tree, &report->profile->frames, uncounted, false);
    profile_notice(
        report->profile, NOTICE_HINT,
        "without %s, both sides charge code that has no hooks to its callers, and the times of short "
        "functions compare less well. Save runs with --trace before a rebuild.",
        module->path);
}

/* A pattern need match on one side only, so it is the merged tree that is complained about. */
static bool shape_runs(struct diff_report *report, struct error *error)
{
    struct view_settings *settings = &report->settings.view;
    SCOPED(tree_deinit) struct tree merged;
    SCOPED(shaping_deinit) struct shaping shaping;
    merge_runs(&merged, report);
    shaping_init(&shaping, report->profile, report->options, settings->weight);
    bool succeeded = shaping_apply_to_whole(&shaping, &merged, settings, error);
    if (!settings->inverted)
        tree_deinit(&merged);

    for (size_t i = 0; succeeded && i < report->run_count; i++) {
        struct diff_run *run = &report->runs[i];
        shaping_apply(&shaping, &run->tree);
        if (settings->inverted) {
            tree_init(&run->inverted_tree);
            tree_merge(&run->inverted_tree, ROOT_NODE, &run->tree);
            shape_invert_like(&run->inverted_tree, &report->profile->frames, &merged);
        }
    }
    return succeeded;
}

static void note_missing_library_calls(const struct diff_report *report)
{
    size_t with_counts = 0;
    for (size_t i = 0; i < report->run_count; i++)
        with_counts += measures_know(&report->runs[i].sums, METRIC_LIBRARY_CALLS);
    if (report->options->threads.counts_library_calls && with_counts < report->run_count)
        profile_notice(
            report->profile, NOTICE_WARNING,
            "--library-calls found none in %zu of the %zu runs, and takes that for 0. It needs programs "
            "that this version's compiler pass built.",
            report->run_count - with_counts, report->run_count);
}

bool diff_report_shape(struct diff_report *report, struct error *error)
{
    const struct options *options = report->options;
    report->settings = (struct diff_settings){options->view, options->normalisation, options->per_call};
    describe_runs(report);
    bool are_comparable = align_units(report, error) && choose_shared_weight(report, error);
    diff_report_collect_notices(report);
    if (!are_comparable)
        return false;
    note_repeated_runs(report);
    note_called_hooks(report->profile);
    note_missing_library_calls(report);
    for (size_t i = 0; i < report->run_count; i++) /* they would be rows with nothing to compare */
        shape_drop_costless_library_calls(&report->runs[i].tree);
    level_detail(report);
    return (!options->per_call || find_divisors(report, error)) && shape_runs(report, error);
}
