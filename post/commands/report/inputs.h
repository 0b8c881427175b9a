/* Reads the inputs that the options name, and gathers them into one tree. */
#ifndef IFLAME_POST_COMMANDS_REPORT_INPUTS_H
#define IFLAME_POST_COMMANDS_REPORT_INPUTS_H

#include "post/commands/report/options.h"
#include "post/read/read.h"

struct read_options read_options_for(const struct options *options);

/* A trace in a folder that cannot be read gets a warning; any other such input is a failure. */
bool read_inputs(struct tree *tree, struct profile *profile, const struct options *options,
                 struct error *error);

/* The page shows time by line beside the source, and as frames only with --lines. A saved trace leaves
 * the choice to its reader. */
static inline bool lines_rejoin(const struct options *options)
{
    return options->writer->saves_runs || (options->writer->is_interactive && !options->lines);
}

#endif
