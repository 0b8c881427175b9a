/* A report is made in three steps. Reading gathers the inputs into one tree. Shaping cuts that tree as the
 * options say, and makes a view of it. Writing hands the view to a writer. A step that fails says why, and no
 * other may follow it. */
#ifndef IFLAME_POST_COMMANDS_REPORT_STEPS_H
#define IFLAME_POST_COMMANDS_REPORT_STEPS_H

#include "post/commands/output.h"
#include "post/commands/report/options.h"
#include "post/formats/saved/keeper.h"
#include "post/read/read.h"

/* The caller fills in the first three, which it owns, and zeroes the rest. */
struct report {
    const struct options *options;
    const struct inputs *inputs; /* those of the options, or a part of them */
    struct profile *profile;     /* starts empty, and gets the frames, the runs and all notices */
    struct tree tree;            /* from reading */
    struct view view;            /* from shaping, which takes over the tree's nodes */
    struct tree site_tree;       /* these two are the same for site trees that are read beside the others */
    struct view site_view;

    /* Only for --trace; see saving.h. */
    struct keeper keeper;
    uint32_t input_notice_count; /* the first notices are about the inputs, and are saved with them */
};

/* A trace in a folder that cannot be read gets a warning; any other such input is a failure. */
bool report_read(struct report *report, struct error *error);

/* Fails, with the likely reason, if nothing is left to show. */
bool report_shape(struct report *report, struct error *error);

/* A NULL path means standard output, here and below. */
bool report_write(struct report *report, const char *path, struct error *error);

void report_deinit(struct report *report);

/* Comes before the steps, and fails if the output would destroy a trace. The path may be in the arena. */
bool choose_output(const char **path, struct arena *arena, const struct options *options,
                   struct error *error);

/* The rest are the parts of reading and writing that a diff shares. */

struct read_options read_options_for(const struct options *options);

/* Outputs name only the program of a run. This gives them the arguments too, for --arguments and --info. */
void reveal_if_asked(struct profile *profile, const struct options *options);

/* Opens the output, and fits a copy of the options for writers to it. output_close() follows on success. */
bool begin_writing(struct output *output, struct write_options *fitted, const struct options *options,
                   const char *path, struct error *error);

#endif
