/* Reads one side of a diff into runs, each with a tree of its own. */
#ifndef IFLAME_POST_COMMANDS_REPORT_DIFF_RUNS_H
#define IFLAME_POST_COMMANDS_REPORT_DIFF_RUNS_H

#include "post/commands/report/options.h"
#include "post/diff/translation.h"

/* What one input, or one join of two, was read into. Runs point into it. That of a folder has only notices.
 */
struct holder {
    struct holder *next;
    struct profile profile;
};

struct origin {
    struct profile *profile;
    size_t input; /* the same for the runs of one folder or saved trace */
};

/* Starts zeroed. */
struct side_runs {
    struct diff_run *items; /* with the matcher's frames, and not yet shaped */
    struct origin *origins; /* for each of those */
    size_t count, capacity, origin_capacity;
    struct holder *holders;
};

/* The processes of one program, job or batch of commands make one run. Fails if a run has nothing to compare.
 */
bool side_runs_read(struct side_runs *runs, enum side side, struct matcher *matcher,
                    const struct options *options, struct error *error);

/* Frees the trees that are still there, too. */
void side_runs_deinit(struct side_runs *runs);

#endif
