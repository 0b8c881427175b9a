#include "post/commands/progress.h"
#include "post/commands/report/saving.h"
#include "post/commands/report/steps.h"
#include "post/commands/report/subjects.h"
#include "post/read/folder.h"
#include "post/support/text.h"
#include "post/transform/join/join.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TERMINAL_ROW_LIMIT = 40 };

/* A pipe or an open file, like /dev/stdin, has no folder of its own. */
static bool is_stream(const char *input)
{
    struct stat status;
    return stat(input, &status) != 0 || !S_ISREG(status.st_mode) || strcmp(input, "/dev/stdin") == 0 ||
           starts_with(input, "/dev/fd/");
}

static const char *path_beside(struct arena *arena, const char *input, const char *extension)
{
    if (is_folder(input))
        return arena_print(arena, "%s%strace.%s", input, *base_name(input) ? "/" : "", extension);
    if (is_stream(input))
        input = "trace";
    const char *name = base_name(input);
    const char *dot = strrchr(name, '.');
    size_t length = dot && dot != name ? (size_t)(dot - input) : strlen(input);
    return arena_print(arena, "%.*s.%s", (int)length, input, extension);
}

static const char *choose_path(struct arena *arena, const struct options *options)
{
    if (options->output)
        return strcmp(options->output, "-") == 0 ? NULL : options->output;
    if (options->writer->on_terminal != TERMINAL_TO_FILE || !isatty(STDOUT_FILENO))
        return NULL;
    const char *extension = options->writer->extension;
    if (options->is_diff)
        return path_beside(arena, options->sides[AFTER].paths.items[0],
                           arena_print(arena, "diff.%s", extension));
    return path_beside(arena, options->inputs.paths.items[0], extension);
}

static bool spares_paths(const char *path, const struct paths *inputs, struct error *error)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (!output_check_spares(path, inputs->items[i], error))
            return false;
    return true;
}

static bool spares_runs(const char *path, const struct run *runs, struct error *error)
{
    for (const struct run *run = runs; run; run = run->next)
        if (!output_check_spares(path, run->input, error))
            return false;
    return true;
}

bool choose_output(const char **path, struct arena *arena, const struct options *options, struct error *error)
{
    *path = choose_path(arena, options);
    return spares_paths(*path, &options->inputs.paths, error) &&
           spares_paths(*path, &options->inputs.times_from, error) &&
           output_check_spares_trace(*path, options->needs == NEEDS_RUNS, error);
}

void reveal_if_asked(struct profile *profile, const struct options *options)
{
    bool is_asked = options->given & OPTION_ARGUMENTS;
    if (!is_asked && options->needs != NEEDS_RUN_FACTS)
        return;
    runs_reveal_arguments(&profile->arena, profile->runs);
    runs_reveal_arguments(&profile->arena, profile->times.runs);
    if (!is_asked)
        return;
    join_quote_arguments(profile);
    for (const struct run *run = profile->runs; run; run = run->next)
        if (run_lost_arguments(run))
            profile_notice(profile, NOTICE_HINT,
                           "%s: it was saved without --arguments, so it has none to show", run->input);
}

bool begin_writing(struct output *output, struct write_options *fitted, const struct options *options,
                   const char *path, struct error *error)
{
    if (!output_open(output, path, error))
        return false;
    *fitted = options->write;
    fitted->columns = terminal_columns(output->stream);
    if (fitted->columns && !(options->given & OPTION_LIMIT) &&
        options->writer->on_terminal == TERMINAL_FIRST_ROWS)
        fitted->row_limit = TERMINAL_ROW_LIMIT;

    /* A pipe may well end at the same terminal. */
    if (output->target)
        progress_show("Writing %s", output->name);
    else
        progress_hide();
    return true;
}

/* Single calls and locks are not in the tree that the options shape. The caller frees the array. */
static bool *choose_frames(const struct view *view, const struct options *options)
{
    const struct frames *frames = &view->profile->frames;
    bool full_names = options->view.name_style == NAMES_FULL;
    bool *chosen = patterns_match(&options->focus, frames, full_names);
    SCOPED_FREE bool *hidden = patterns_match(&options->hide, frames, full_names);
    SCOPED_FREE bool *in_folder = folders_match(&options->folders, frames, false);
    for (uint32_t i = 0; i < frames->count; i++)
        chosen[i] = (chosen[i] || !options->focus.first) && !hidden[i] && (!in_folder || in_folder[i]);
    return chosen;
}

/* Folded stacks are then no text at all, and a picture is blank. A listing still has the counts. */
static void note_lack_of_time(struct report *report)
{
    const struct view *view = &report->view;
    if (view->settings.weight->metric == METRIC_SELF_NS && view->places[ROOT_NODE].total_weight == 0 &&
        view->sums.values[METRIC_CALLS] > 0 && report->options->takes & OPTION_INVERT &&
        report->options->writer->on_terminal != TERMINAL_FIRST_ROWS)
        profile_notice(report->profile, NOTICE_HINT,
                       "these calls took no time that could be measured. --weight calls shows their counts.");
}

bool report_write(struct report *report, const char *path, struct error *error)
{
    const struct options *options = report->options;
    struct profile *profile = report->profile;
    reveal_if_asked(profile, options);
    /* The earlier saved trace that a new one replaces may lie in a folder that was read. */
    bool saves = options->needs == NEEDS_RUNS;
    if (saves && !(spares_runs(path, profile->runs, error) && spares_runs(path, profile->times.runs, error)))
        return false;

    const char *why_uncounted = NULL;
    if (!check_subject(report, &why_uncounted, error))
        return false;

    struct output output;
    struct write_options fitted;
    if (!begin_writing(&output, &fitted, options, path, error))
        return false;
    note_lack_of_time(report);
    const struct profile to_save = saving_result(report);
    SCOPED_FREE bool *chosen_frames = choose_frames(&report->view, options);
    fitted.to_save = saves ? &to_save : NULL;
    fitted.chosen_frames = chosen_frames;
    fitted.is_focused = options->focus.first;
    fitted.notices = profile;
    fitted.why_uncounted = why_uncounted;
    bool written = options->writer->write(output.stream, &report->view, &fitted, error);
    return output_close(&output, written, error);
}
