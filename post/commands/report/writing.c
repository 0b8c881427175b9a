#include "post/commands/report/writing.h"

#include "post/commands/progress.h"
#include "post/transform/join/join.h"

void reveal_if_asked(struct profile *profile, const struct options *options)
{
    if (!options->shows_arguments && options->writer->write != write_info)
        return;
    runs_reveal_arguments(&profile->arena, profile->runs);
    runs_reveal_arguments(&profile->arena, profile->times.runs);
    if (!options->shows_arguments)
        return;
    join_quote_arguments(profile);
    for (const struct run *run = profile->runs; run; run = run->next)
        if (run_lost_arguments(run))
            profile_notice(profile, NOTICE_HINT,
                           "%s: it was saved without --arguments, so it has none to show", run->input);
}

bool writing_begin(struct writing *writing, const struct options *options, const char *path,
                   struct error *error)
{
    if (!output_open(&writing->output, path, error))
        return false;

    writing->options = options->write;
    writing->options.max_depth = options->max_depth;
    writing->options.columns = terminal_columns(writing->output.stream);
    if (writing->options.columns && !options->has_row_limit && options->writer->is_for_reading)
        writing->options.row_limit = TERMINAL_ROW_LIMIT;

    /* A pipe may well end at the same terminal. */
    if (writing->output.target)
        progress_show("Writing %s", writing->output.name);
    else
        progress_hide();
    return true;
}

bool writing_end(struct writing *writing, bool written, struct error *error)
{
    if (written)
        return output_commit(&writing->output, error);
    output_discard(&writing->output);
    return false;
}
