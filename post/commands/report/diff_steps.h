/* A diff is made in the same three steps as a report. But each run keeps a tree of its own, since the runs'
 * spread is the measure of noise. And each input is read into a profile of its own, since two builds differ
 * in their frames; the trees are then rewritten to use one shared table of frames. */
#ifndef IFLAME_POST_COMMANDS_REPORT_DIFF_STEPS_H
#define IFLAME_POST_COMMANDS_REPORT_DIFF_STEPS_H

#include "post/commands/report/options.h"

/* What one file, or one join of two inputs, was read into. That of a folder has only notices. */
struct input_profile {
    struct input_profile *next;
    struct profile profile;
};

/* The caller fills in the first two, which it owns, and zeroes the rest. */
struct diff_report {
    const struct options *options;
    struct profile
        *profile; /* starts empty, and gets the shared frames, all notices, and copies of the runs */

    struct input_profile *inputs; /* the last to be read is first; the runs point into them */
    struct diff_run *runs;        /* those of BEFORE first */
    struct profile **origins;     /* for each run, the profile that it was read into */
    size_t run_count, run_counts[SIDE_COUNT];
    struct diff_settings settings; /* from shaping */
};

/* The processes of one start of a program, or of one batch of commands, make one run. Fails if a run has
 * nothing to compare. */
bool diff_report_read(struct diff_report *report, struct error *error);

/* Gives all runs one unit, one weight and one level of detail, and shapes them as the options say. */
bool diff_report_shape(struct diff_report *report, struct error *error);

/* Judges the gates as well. One that fails is no error. A NULL path means standard output. */
bool diff_report_write(struct diff_report *report, struct gates *gates, const char *path,
                       struct error *error);

/* Takes the runs out of the profile, which keeps its notices. */
void diff_report_deinit(struct diff_report *report);

/* For the steps: copies the inputs' notices to the report's profile. */
void diff_report_collect_notices(struct diff_report *report);

#endif
