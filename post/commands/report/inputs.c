#include "post/commands/report/inputs.h"

#include "post/commands/progress.h"
#include "post/commands/readers.h"
#include "post/commands/report/notes/job.h"
#include "post/commands/report/notes/runs.h"
#include "post/commands/report/saving.h"
#include "post/model/spread.h"
#include "post/model/stability.h"
#include "post/model/units.h"
#include "post/read/batch.h"
#include "post/read/strays.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"
#include "post/transform/join/join.h"
#include "post/transform/shape.h"
#include "post/write/culling/partial_counts.h"

#include <stdlib.h>
#include <string.h>

/* A page of more processes than this merges their threads by name, and has no timeline. */
enum { MOST_PROCESSES_ON_A_PAGE = 64 };

struct reading {
    struct tree *tree; /* that each run is gathered into as soon as it is read, or NULL */
    struct profile *profile;
    const struct options *options;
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
    uint32_t next = (uint32_t)reading->seen_runs.count;
    if (run->start_unix_ns && map_intern(&reading->seen_runs, process_key(run), next) != next)
        profile_notice(reading->profile, NOTICE_WARNING,
                       "%s: an earlier input is of the same run, so its calls are counted twice", run->input);
}

/* Only reading a saved trace shows that it was made from others in its folder. A sum knows only its first
 * process, and may hold others that are gone. */
static bool repeats_earlier_inputs(const struct reading *reading, const struct read_result *result)
{
    for (const struct run *run = result->first_run;; run = run->next) {
        if (!run->start_unix_ns || run_merged_count(run) > 1 ||
            map_find(&reading->seen_runs, process_key(run)) == MAP_ABSENT)
            return false;
        if (run == result->last_run)
            return true;
    }
}

/* Applies the options that change a function's figures. What they find is reported for the whole tree. */
static void shape_like_whole(struct tree *tree, struct frames *frames, const struct options *options)
{
    bool full_names = options->view.name_style == NAMES_FULL;
    bool keep_calls = options->view.weight == &weights[WEIGHT_CALLS];
    if (options->focus.first) {
        bool *chosen = patterns_match(&options->focus, frames, full_names);
        shape_focus(tree, frames, chosen);
        free(chosen);
    }
    if (options->hide.first) {
        bool *chosen = patterns_match(&options->hide, frames, full_names);
        shape_hide(tree, frames, chosen, keep_calls);
        free(chosen);
    }
    if (options->max_depth == UINT32_MAX)
        return;
    if (options->collapse_recursion)
        shape_collapse_recursion(tree);
    shape_limit_depth(tree, frames, options->max_depth, keep_calls);
}

/* Leaves the run's own tree, shaped, in `own`. */
static void gather_apart(struct tree *own, struct reading *reading, struct run *run)
{
    tree_init(own);
    gather_run(own, reading->profile, run, &reading->options->threads);
    tree_merge(reading->tree, ROOT_NODE, own);
    shape_like_whole(own, &reading->profile->frames, reading->options);
}

static void gather_into_spread(struct reading *reading, struct run *run)
{
    struct profile *profile = reading->profile;
    struct tree own;
    gather_apart(&own, reading, run);
    if (!profile->spread)
        profile->spread = spread_create();
    spread_add(profile->spread, &profile->frames, run, &own);
    tree_deinit(&own);
}

/* The weight is not settled yet. An imported amount is the only one that goes by another's name. */
static void gather_into_stability(struct reading *reading, struct run *run)
{
    struct profile *profile = reading->profile;
    const struct weight *asked = reading->options->view.weight;
    bool is_amount = run->unit.name && (!asked || strcmp(asked->name, run->unit.name) == 0);
    struct tree own;
    gather_apart(&own, reading, run);
    if (!profile->stability)
        profile->stability = stability_create();
    stability_add(profile->stability, &profile->frames, run, &own,
                  is_amount ? METRIC_AMOUNT
                  : asked   ? asked->metric
                            : METRIC_SELF_NS);
    tree_deinit(&own);
}

/* A rank or a forked child is a part of a run, and not a repetition of it. */
static bool may_repeat_others(const struct reading *reading, const struct run *run)
{
    return (reading->sources->count > 1 || run->saved.origin) && !run->has_rank && !run->forked;
}

static void gather(struct reading *reading, struct run *run)
{
    const struct options *options = reading->options;
    if (options->write.by_process && run_merged_count(run) > 1)
        profile_notice(reading->profile, NOTICE_WARNING,
                       "%s is the sum of %s processes, which --by-process cannot take apart", run->input,
                       format_count(run_merged_count(run)).text);
    if (options->writer->compares_processes && (options->write.by_process || run->has_rank))
        gather_into_spread(reading, run);
    else if (options->writer->write == write_info && may_repeat_others(reading, run))
        gather_into_stability(reading, run);
    else
        gather_run(reading->tree, reading->profile, run, &options->threads);
}

static bool are_too_many(const struct sources *sources, const struct options *options)
{
    return options->writer->is_interactive && !options->write.by_process &&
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
        run->is_one_of_many = are_too_many(reading->sources, reading->options);
        note_repeated_run(reading, run);
        if (!align_unit(reading->profile, run, reading->tree, reading->error))
            return false;
        if (reading->tree)
            gather(reading, run);
        if (run == result->last_run)
            return true;
    }
}

static bool read_runs(struct tree *tree, struct profile *profile, struct reader *reader,
                      const struct sources *sources, const struct options *options, struct error *error)
{
    struct reading reading = {tree, profile, options, sources, .error = error};
    if (sources->count)
        progress_show("Reading %s", sources->items[0].path);
    bool succeeded = reader_read_all(reader, sources, options->since, profile, take_result, &reading);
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

static bool read_and_join(struct tree *tree, struct profile *profile, struct reader *reader,
                          const struct sources *counted, const struct sources *timed,
                          const struct options *options, struct error *error)
{
    if (!read_runs(NULL, profile, reader, counted, options, error))
        return false;
    struct run *last_counted = profile->last_run;
    reader_pair_executables(reader);
    if (!read_runs(NULL, profile, reader, timed, options, error))
        return false;
    profile_take_times_after(profile, last_counted);
    progress_show("Joining the times to the counts");
    return join_runs(tree, profile, &options->threads, error);
}

struct read_options read_options_for(const struct options *options)
{
    return (struct read_options){
        .raw_times = options->view.raw_times,
        .lines = options->lines || lines_rejoin(options),
        .lines_rejoin = lines_rejoin(options),
        .without_durations = options->writer->ignores_durations,
        .caller_lines = options->saving && !options->times_inputs.count && !options->collapse_recursion,
        .symbols = options->saving != NULL,
        .expects_running = options->is_live,
        .joins = options->times_inputs.count > 0,
        .event = options->event,
        .heap = options->view.heap,
        .timeline = options->writer->timeline,
    };
}

static bool read_sources(struct tree *tree, struct profile *profile, const struct sources *counted,
                         const struct sources *timed, const struct options *options, struct error *error)
{
    if (options->since && counted->count > 1)
        return fail(error, "A snapshot is of one process: name only that one's trace.",
                    "--since cannot be combined with a folder of several traces");
    bool too_many = are_too_many(counted, options);
    if (too_many)
        profile_notice(profile, NOTICE_HINT,
                       "with over %d processes, the page merges threads by name and has no timeline; "
                       "--by-process keeps all",
                       MOST_PROCESSES_ON_A_PAGE);
    too_many |= options->saving && !keeper_expect(&options->saving->keeper, counted->count);
    struct read_options read_options = read_options_for(options);
    if (too_many)
        read_options.timeline = TIMELINE_NONE;
    struct reader *reader = reader_create(input_formats, &read_options);
    bool succeeded = timed->count ? read_and_join(tree, profile, reader, counted, timed, options, error)
                                  : read_runs(tree, profile, reader, counted, options, error);
    reader_destroy(reader);
    if (profile->spread)
        spread_finish(profile->spread);
    if (succeeded && counted->count && (counted->count > 1 || counted->items[0].in_folder))
        note_jobs(profile);
    return succeeded;
}

static bool list_sources(struct sources *sources, struct profile *profile, const struct inputs *inputs,
                         struct error *error)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (!sources_add(sources, &profile->arena, inputs->paths[i], error))
            return false;
    sources_drop_strays(sources, profile);
    return true;
}

bool read_inputs(struct tree *tree, struct profile *profile, const struct options *options,
                 struct error *error)
{
    struct sources counted = {0};
    struct sources timed = {0};
    bool succeeded = list_sources(&counted, profile, &options->inputs, error) &&
                     list_sources(&timed, profile, &options->times_inputs, error) &&
                     read_sources(tree, profile, &counted, &timed, options, error);
    if (succeeded && !options->is_live)
        note_runs(profile, &counted, !options->saving && !options->diff.is_wanted);
    if (succeeded)
        note_partial_counts(profile, tree, profile->runs, profile->last_run);
    free(counted.items);
    free(timed.items);
    return succeeded;
}
