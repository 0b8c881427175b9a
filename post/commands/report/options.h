/* The command line of iflame-report. */
#ifndef IFLAME_POST_COMMANDS_REPORT_OPTIONS_H
#define IFLAME_POST_COMMANDS_REPORT_OPTIONS_H

#include "post/commands/report/diff_options.h"
#include "post/transform/gather.h"
#include "post/transform/patterns.h"
#include "post/write/writer.h"

struct inputs {
    const char **paths;
    size_t count;
};

/* Texts point into argv or the arena. */
struct options {
    struct inputs inputs;       /* at least one */
    struct inputs times_inputs; /* those of --times-from */
    const char *since;          /* a snapshot of the one input, or NULL */
    const char *event;          /* of imported profiles, or NULL for their first */
    const char *output;         /* NULL if none was named */

    const struct writer *writer;
    bool unknown_extension; /* the output's extension was all there was to go by, and it chose nothing */
    struct write_options write;
    bool has_row_limit;
    bool shows_arguments;
    bool names_sources; /* with --source-path or --source-map */

    struct view_settings view; /* its weight is NULL if none was asked for */
    struct thread_choice threads;
    struct patterns focus;
    struct patterns hide;
    bool lines;
    bool collapse_recursion;
    uint32_t max_depth; /* UINT32_MAX for any */

    struct saving *saving; /* while a trace is being saved */

    struct diff_options diff;

    bool is_live; /* for iflame-ctl serve */
    bool help;
    bool version;
    struct arena arena;
};

/* Call options_deinit afterwards, even if this fails. */
bool options_parse(struct options *options, int argc, char **argv, struct error *error);
void options_deinit(struct options *options);

void options_print_help(FILE *out);

#endif
