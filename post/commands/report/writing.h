/* The steps around every writer of iflame-report: deciding what it may show, opening the output, fitting it
 * to a terminal, and keeping or discarding it. */
#ifndef IFLAME_POST_COMMANDS_REPORT_WRITING_H
#define IFLAME_POST_COMMANDS_REPORT_WRITING_H

#include "post/commands/output.h"
#include "post/commands/report/options.h"

struct writing {
    struct output output;
    struct write_options options;
};

/* Outputs name only the program of a run. This gives them the arguments too, for --arguments and --info. */
void reveal_if_asked(struct profile *profile, const struct options *options);

/* A NULL path means standard output. writing_end follows, unless this fails. */
bool writing_begin(struct writing *writing, const struct options *options, const char *path,
                   struct error *error);

/* Keeps the output only if it was written. */
bool writing_end(struct writing *writing, bool written, struct error *error);

#endif
