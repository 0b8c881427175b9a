/* iflame-report diff: two sets of inputs, to one comparison, to its gates and one writer. */
#ifndef IFLAME_POST_COMMANDS_REPORT_DIFF_COMMAND_H
#define IFLAME_POST_COMMANDS_REPORT_DIFF_COMMAND_H

#include "post/commands/report/options.h"

/* Writes to `path`, or with NULL to standard output. The empty `profile` gets the notices, and the options'
 * gates are judged. One that fails is no error. */
bool run_diff(struct profile *profile, struct options *options, const char *path, struct error *error);

#endif
