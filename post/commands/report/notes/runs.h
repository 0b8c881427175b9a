/* Says what a report lacks of the runs that its traces belong to: children, and runs that were replaced. */
#ifndef IFLAME_POST_COMMANDS_REPORT_NOTES_RUNS_H
#define IFLAME_POST_COMMANDS_REPORT_NOTES_RUNS_H

#include "post/model/profile.h"
#include "post/read/folder.h"

/* With `may_give_command`, a hint spells out the iflame-report command that would include the children. That
 * suits only a plain report: a saved trace is read elsewhere, and a diff takes other arguments. */
void note_runs(struct profile *profile, const struct sources *sources, bool may_give_command);

#endif
