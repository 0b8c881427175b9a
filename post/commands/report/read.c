#include "post/commands/progress.h"
#include "post/commands/readers.h"
#include "post/commands/report/notes/notes.h"
#include "post/commands/report/range.h"
#include "post/commands/report/saving.h"
#include "post/commands/report/shaping.h"
#include "post/commands/report/steps.h"
#include "post/model/spread.h"
#include "post/model/stability.h"
#include "post/model/units.h"
#include "post/read/batch.h"
#include "post/read/strays.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"
#include "post/transform/call_sites.h"
#include "post/transform/join/join.h"
#include "post/write/culling/partial_counts.h"

#include <stdlib.h>
#include <string.h>

/* A page of more processes than this merges their threads by name, and has no timeline. */
enum { MOST_PROCESSES_ON_A_PAGE = 64 };

/* The reading of one list of files. */
struct reading {
    struct report *report;
    struct profile *profile;
    struct tree *tree; /* that each run is gathered into as soon as it is read; NULL if that must wait */
    const struct sources *sources;
    size_t done, unreadable_count;
    struct map seen_runs;
    struct error *error;
};

static uint64_t process_key(const struct run *run)
{
    const uint64_t process[] = {run->start_unix_ns, run->pid};
    return hash_bytes(process, sizeof(process), 0);
}

/* A trace and its copy, or a name that two shell patterns match, would double every count unnoticed. */
static void note_repeated_run(struct reading *reading, const struct run *run)
{
    if (run->start_unix_ns && !map_add(&reading->seen_runs, process_key(run)))
        profile_notice(reading->profile, NOTICE_WARNING,
                       "%s: an earlier input is of the same run, so its calls are counted twice", run->input);
}

/* Only reading a saved trace shows that it was made from others in its folder. A sum knows only its first
 * process, and may hold others that are gone. */
static bool repeats_earlier_inputs(const struct reading *reading, const struct read_result *result)
{
    for (const struct run *run = result->first_run;; run = run->next) {
        if (!run->start_unix_ns || run_merged_count(run) > 1 ||
            !map_has(&reading->seen_runs, process_key(run)))
            return false;
        if (run == result->last_run)
            return true;
    }
}

/* Gathers the run, and also leaves its own tree in `own`, shaped by the options that change a function's
 * figures. Collapsing recursion changes them only by what it brings within --max-depth. */
static void gather_apart(struct tree *own, struct report *report, struct run *run)
{
    const struct options *options = report->options;
    tree_init(own);
    gather_run(own, report->profile, run, &options->threads);
    tree_merge(&report->tree, ROOT_NODE, own);
    SCOPED(shaping_deinit) struct shaping shaping;
    shaping_init(&shaping, report->profile, options, options->view.weight);
    shaping.collapse_recursion &= options->max_depth != UINT32_MAX;
    shaping_apply(&shaping, own);
}

static void gather_into_spread(struct report *report, struct run *run)
{
    struct profile *profile = report->profile;
    SCOPED(tree_deinit) struct tree own;
    gather_apart(&own, report, run);
    if (!profile->spread)
        profile->spread = spread_create();
    spread_add(profile->spread, &profile->frames, run, &own);
}

/* The weight is not settled yet. An imported amount is the only one that goes by another's name. */
static void gather_into_stability(struct report *report, struct run *run)
{
    struct profile *profile = report->profile;
    const struct weight *asked = report->options->view.weight;
    bool is_amount = run->unit.name && (!asked || strcmp(asked->name, run->unit.name) == 0);
    SCOPED(tree_deinit) struct tree own;
    gather_apart(&own, report, run);
    if (!profile->stability)
        profile->stability = stability_create();
    stability_add(profile->stability, &profile->frames, run, &own,
                  is_amount ? METRIC_AMOUNT
                  : asked   ? asked->metric
                            : METRIC_SELF_NS);
}

/* A rank or a forked child is a part of a run, and not a repetition of it. */
static bool may_repeat_others(const struct reading *reading, const struct run *run)
{
    return (reading->sources->count > 1 || run->saved.origin) && !run->has_rank && !run->forked;
}

static void gather(struct reading *reading, struct run *run)
{
    struct report *report = reading->report;
    const struct options *options = report->options;
    if (options->write.by_process && run_merged_count(run) > 1)
        profile_notice(report->profile, NOTICE_WARNING,
                       "%s is the sum of %s processes, which --by-process cannot take apart", run->input,
                       format_count(run_merged_count(run)).text);
    if (options->needs == NEEDS_SPREAD && (options->write.by_process || run->has_rank)) {
        gather_into_spread(report, run);
    } else if (options->needs == NEEDS_RUN_FACTS && may_repeat_others(reading, run)) {
        gather_into_stability(report, run);
    } else {
        gather_sums(run, &options->threads);
        if (options->needs == NEEDS_RUNS)
            keeper_add(&report->keeper, run);
        else
            gather_site_trees(&report->site_tree, report->profile, run, &options->threads);
        gather_trees(&report->tree, report->profile, run, &options->threads);
    }
}

static bool are_too_many(const struct sources *sources, const struct options *options)
{
    return options->needs == NEEDS_THREADS && !options->write.by_process &&
           sources->count > MOST_PROCESSES_ON_A_PAGE;
}

static bool take_result(const struct read_result *result, void *context)
{
    struct reading *reading = context;
    progress_show("Reading %s (%zu of %zu)", result->source->path, ++reading->done, reading->sources->count);
    if (!result->first_run && result->source->in_folder && reading->sources->count > 1) {
        profile_notice(reading->profile, NOTICE_WARNING, "left out %s", result->error->cause);
        reading->unreadable_count++;
        return true;
    }
    if (!result->first_run)
        return fail(reading->error, result->error->remedy, "%s", result->error->cause);
    if (result->source->in_folder && repeats_earlier_inputs(reading, result)) {
        profile_notice(reading->profile, NOTICE_HINT, "%s: left out, as it was saved from other inputs",
                       result->source->path);
        profile_drop_runs(reading->profile, result->first_run, result->last_run);
        return true;
    }
    for (struct run *run = result->first_run;; run = run->next) {
        run->is_one_of_many = are_too_many(reading->sources, reading->report->options);
        note_repeated_run(reading, run);
        if (!align_unit(reading->profile, run, reading->tree, reading->error))
            return false;
        if (reading->tree)
            gather(reading, run);
        if (run == result->last_run)
            return true;
    }
}

static bool read_runs(struct report *report, struct reader *reader, const struct sources *sources,
                      struct error *error)
{
    struct profile *profile = report->profile;
    const struct inputs *inputs = report->inputs;
    bool waits = inputs->times_from.count || range_is_given(&inputs->range);
    struct reading reading = {report, profile, waits ? NULL : &report->tree, sources, .error = error};
    if (sources->count)
        progress_show("Reading %s", sources->items[0].path);
    bool succeeded = reader_read_all(reader, sources, inputs->since, profile, take_result, &reading);
    map_deinit(&reading.seen_runs);
    profile->unreadable_count += reading.unreadable_count;
    if (reading.unreadable_count == sources->count)
        return fail(error, "The warnings above say why.", "none of the %zu traces can be read",
                    sources->count);
    if (reading.unreadable_count)
        profile_notice(profile, NOTICE_WARNING, "the figures lack %s of the %s traces, which cannot be read",
                       format_count(reading.unreadable_count).text, format_count(sources->count).text);
    return succeeded;
}

/* Where a range lies in a run depends on the other runs, so none is gathered until all have been read. */
static bool apply_range(struct report *report, const struct sources *sources, struct run_list *runs,
                        struct error *error)
{
    struct reading reading = {report, report->profile, &report->tree, sources, .error = error};
    const struct range *range = &report->inputs->range;
    run_list_add(runs, report->profile->runs);
    if (!range_apply(runs, report->options, range, error))
        return false;
    for (struct run *run = report->profile->runs; run && range_is_given(range); run = run->next)
        gather(&reading, run);
    return true;
}

static bool join_times(struct report *report, struct reader *reader, const struct sources *timed,
                       struct error *error)
{
    struct run *last_counted = report->profile->last_run;
    reader_pair_executables(reader);
    if (!read_runs(report, reader, timed, error))
        return false;
    profile_take_times_after(report->profile, last_counted);
    progress_show("Joining the times to the counts");
    return join_runs(&report->tree, report->profile, &report->options->threads, error);
}

struct read_options read_options_for(const struct options *options)
{
    bool saves = options->needs == NEEDS_RUNS, joins = options->inputs.times_from.count > 0;
    bool cuts = range_is_given(options->is_diff ? &options->sides[BEFORE].range : &options->inputs.range);
    enum timeline_detail timeline = options->is_diff ? TIMELINE_NONE : options->writer->timeline;
    return (struct read_options){
        .raw_times = options->view.raw_times,
        .lines = options->lines || lines_are_added_back(options),
        .lines_are_added_back = lines_are_added_back(options),
        .without_durations = options->is_diff || options->writer->ignores_durations,
        .split_callers_by_line = saves && !joins && !options->collapse_recursion,
        .keep_symbols = saves || joins,
        .expects_running = options->is_live,
        .match_trace_names = joins,
        .site_trees = cuts ? SITE_TREES_NONE : options->site_trees,
        .event = options->event,
        .heap = options->view.heap,
        .history = cuts || (!joins && options->site_trees != SITE_TREES_INSTEAD &&
                            (saves || options->needs == NEEDS_THREADS)),
        .timeline = cuts && timeline ? TIMELINE_EVENTS : timeline,
    };
}

static bool read_sources(struct report *report, const struct sources *counted, const struct sources *timed,
                         struct error *error)
{
    const struct options *options = report->options;
    struct profile *profile = report->profile;
    if (report->inputs->since && counted->count > 1)
        return fail(error, "A snapshot is of one process: name only that one's trace.",
                    "--since cannot be combined with a folder of several traces");
    bool too_many = are_too_many(counted, options);
    if (too_many)
        profile_notice(profile, NOTICE_HINT,
                       "with over %d processes, the page merges threads by name and has no timeline; "
                       "--by-process keeps all",
                       MOST_PROCESSES_ON_A_PAGE);
    too_many |= options->needs == NEEDS_RUNS && !saving_begin(report, counted->count);
    struct read_options read_options = read_options_for(options);
    if (too_many) {
        read_options.timeline = TIMELINE_NONE;
        read_options.history = range_is_given(&report->inputs->range);
    }
    struct reader *reader = reader_create(input_formats, &read_options);
    bool succeeded = read_runs(report, reader, counted, error) &&
                     (!timed->count || join_times(report, reader, timed, error));
    reader_destroy(reader);
    if (profile->spread)
        spread_finish(profile->spread);
    if (succeeded && counted->count && (counted->count > 1 || counted->items[0].in_folder))
        note_jobs(profile);
    return succeeded;
}

static bool list_sources(struct sources *sources, struct profile *profile, const struct paths *paths,
                         struct error *error)
{
    for (size_t i = 0; i < paths->count; i++)
        if (!sources_add(sources, &profile->arena, paths->items[i], error))
            return false;
    sources_drop_strays(sources, profile);
    return true;
}

bool report_read(struct report *report, struct error *error)
{
    const struct options *options = report->options;
    struct profile *profile = report->profile;
    struct sources counted = {0};
    struct sources timed = {0};
    struct run_list runs = {0};
    tree_init(&report->tree);
    profile->compares_teams = options->needs == NEEDS_SPREAD && !report->inputs->times_from.count;
    bool succeeded = list_sources(&counted, profile, &report->inputs->paths, error) &&
                     list_sources(&timed, profile, &report->inputs->times_from, error) &&
                     read_sources(report, &counted, &timed, error) &&
                     apply_range(report, &counted, &runs, error);
    if (succeeded && !options->is_live)
        note_runs(profile, &counted, options->needs != NEEDS_RUNS && !options->is_diff);
    if (succeeded)
        note_partial_counts(profile, &report->tree, profile->runs, profile->last_run);
    if (succeeded && options->needs == NEEDS_RUNS)
        saving_end_reading(report);
    if (succeeded)
        note_range(profile, &runs);
    free(runs.items);
    free(counted.items);
    free(timed.items);
    return succeeded;
}

void report_deinit(struct report *report)
{
    tree_deinit(&report->tree);
    view_deinit(&report->view);
    tree_deinit(&report->site_tree);
    view_deinit(&report->site_view);
    keeper_deinit(&report->keeper);
}
