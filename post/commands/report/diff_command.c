#include "post/commands/report/diff_command.h"

#include "post/commands/progress.h"
#include "post/commands/report/diff_inputs.h"
#include "post/commands/report/writing.h"

static bool write_diff(const struct diff *diff, const struct options *options, const char *path,
                       struct error *error)
{
    struct writing writing;
    if (!writing_begin(&writing, options, path, error))
        return false;
    options->diff.writer->write(writing.output.stream, diff, &options->diff.gates, &writing.options);
    if (!writing_end(&writing, true, error))
        return false;
    progress_hide();
    if (path || !options->writer->is_for_reading)
        gates_print(&options->diff.gates, diff, stderr, terminal_columns(stderr));
    return true;
}

static bool spares_runs(const char *path, const struct diff_inputs *inputs, struct error *error)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        for (const struct holder *holder = inputs->sides[side].holders; holder; holder = holder->next)
            if (holder->profile.runs && !output_check_spares(path, holder->profile.runs->input, error))
                return false;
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

bool run_diff(struct profile *profile, struct options *options, const char *path, struct error *error)
{
    struct diff_inputs inputs;
    bool succeeded = diff_inputs_read(&inputs, profile, options, error) && spares_runs(path, &inputs, error);
    if (succeeded) {
        progress_show("Comparing");
        note_uncompared_arguments(profile);
        struct diff diff;
        diff_init(&diff, profile, inputs.runs, inputs.run_counts, &inputs.settings);
        if (options->write.sort && options->writer->lists_functions)
            diff_sort_functions(&diff, options->write.sort);
        succeeded =
            gates_judge(&options->diff.gates, &diff, error) && write_diff(&diff, options, path, error);
        warn_of_undecided(&options->diff.gates, profile);
        for (size_t i = 0; i < diff.warnings.count; i++)
            profile_notice(profile, NOTICE_WARNING, "%s", diff.warnings.items[i]);
        diff_deinit(&diff);
    }
    diff_inputs_deinit(&inputs);
    return succeeded;
}
