/* Says what a report lacks of the runs that its traces belong to: children, and runs that were replaced. */
#ifndef IFLAME_POST_COMMANDS_REPORT_NOTES_RUNS_H
#define IFLAME_POST_COMMANDS_REPORT_NOTES_RUNS_H

#include "post/model/profile.h"
#include "post/read/folder.h"

/* A hint that `may_give_command` is for a plain report, here and now. */
void note_runs(struct profile *profile, const struct sources *sources, bool may_give_command);

#endif
