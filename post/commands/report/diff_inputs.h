/* Reads both sides of a diff run by run, and selects and shapes their paths as the options say. */
#ifndef IFLAME_POST_COMMANDS_REPORT_DIFF_INPUTS_H
#define IFLAME_POST_COMMANDS_REPORT_DIFF_INPUTS_H

#include "post/commands/report/diff_runs.h"

struct diff_inputs {
    struct profile *profile; /* the shared frames, a copy of each run's facts, and all notices */
    struct diff_run *runs;   /* those of BEFORE first */
    size_t run_counts[SIDE_COUNT];
    struct diff_settings settings;

    struct side_runs sides[SIDE_COUNT];
};

/* `profile` is empty. Call diff_inputs_deinit afterwards, even if this fails, which takes its runs away. */
bool diff_inputs_read(struct diff_inputs *inputs, struct profile *profile, const struct options *options,
                      struct error *error);
void diff_inputs_deinit(struct diff_inputs *inputs);

#endif
