#include "post/commands/progress.h"
#include "post/commands/report/diff_steps.h"
#include "post/commands/report/steps.h"

/* A diff is read from the top, in a log as much as on a terminal, so its table is short in both. */
enum { TABLE_ROW_LIMIT = 10 };

static bool write_diff(const struct diff *diff, const struct gates *gates, const struct options *options,
                       const char *path, struct error *error)
{
    struct output output;
    struct write_options fitted;
    if (!begin_writing(&output, &fitted, options, path, error))
        return false;
    if (options->writer->write_diff == write_diff_table && !(options->given & OPTION_LIMIT))
        fitted.row_limit = TABLE_ROW_LIMIT;
    options->writer->write_diff(output.stream, diff, gates, &fitted);
    if (!output_close(&output, true, error))
        return false;
    progress_hide();
    /* A listing on standard output has just shown them. */
    if (path || options->writer->on_terminal != TERMINAL_FIRST_ROWS)
        gates_print(gates, diff, stderr, terminal_columns(stderr));
    return true;
}

static void note_uncompared_arguments(struct profile *profile)
{
    for (const struct run *run = profile->runs; run; run = run->next) {
        for (const struct run *other = profile->runs; other && run_lost_arguments(run); other = other->next) {
            if (!run_arguments_may_differ(run, other))
                continue;
            profile_notice(profile, NOTICE_HINT,
                           "%s was saved without --arguments, so its arguments cannot be compared with those "
                           "of %s",
                           run->input, other->input);
            return;
        }
    }
}

/* The exit status cannot say it, and the report may go unread. */
static void warn_of_undecided(const struct gates *gates, struct profile *profile)
{
    for (size_t i = 0; i < gates->count; i++)
        if (gates->items[i].undecided)
            profile_notice(profile, NOTICE_WARNING, "--fail-on %s is undecided: %s", gates->items[i].text,
                           change_is_open(&gates->items[i].change)
                               ? "a run ended unseen, so some of its time is unknown."
                               : "the runs are too few or too noisy to show a rise of that size. Record five "
                                 "or more a side, in turns on one core.");
}

bool diff_report_write(struct diff_report *report, struct gates *gates, const char *path, struct error *error)
{
    const struct options *options = report->options;
    struct profile *profile = report->profile;
    for (const struct input_profile *input = report->inputs; input; input = input->next)
        if (input->profile.runs && !output_check_spares(path, input->profile.runs->input, error))
            return false;

    progress_show("Comparing");
    note_uncompared_arguments(profile);
    SCOPED(diff_deinit) struct diff diff;
    diff_init(&diff, profile, report->runs, report->run_counts, &report->settings);
    if (options->given & options->takes & OPTION_SORT)
        diff_sort_functions(&diff, options->write.sort);
    bool succeeded = gates_judge(gates, &diff, error) && write_diff(&diff, gates, options, path, error);
    warn_of_undecided(gates, profile);
    for (size_t i = 0; i < diff.warnings.count; i++)
        profile_notice(profile, NOTICE_WARNING, "%s", diff.warnings.items[i]);
    return succeeded;
}
