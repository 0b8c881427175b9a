/* --from and --to: checks the range against the runs, has them cut to it, and tells the user what the figures
 * of a range rest on. The cutting itself is in post/transform/range.h. */
#ifndef IFLAME_POST_COMMANDS_REPORT_RANGE_H
#define IFLAME_POST_COMMANDS_REPORT_RANGE_H

#include "post/commands/report/options.h"

/* Once the command line is read. Gives a diff's only range to both sides, and refuses an empty one. */
bool range_settle(struct options *options, struct error *error);

/* The runs of one report, or of one side of a diff. Starts zeroed; the caller frees the items. */
struct run_list {
    struct run **items;
    size_t count, capacity;
};

void run_list_add(struct run_list *list, struct run *runs);

/* Puts the runs on one axis of time, and cuts them to the range if there is one that leaves anything out.
 * They must not have been gathered in that case. */
bool range_apply(struct run_list *runs, const struct options *options, const struct range *range,
                 struct error *error);

/* Adds notices if the runs have been cut, now or before they were saved. */
void note_range(struct profile *profile, const struct run_list *runs);

#endif
