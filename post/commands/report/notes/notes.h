/* Tells the user what a report lacks, or why there can be none. The note_ functions add notices to the
 * profile, and the others fail with a remedy. Each file of this folder explains its own topic. */
#ifndef IFLAME_POST_COMMANDS_REPORT_NOTES_NOTES_H
#define IFLAME_POST_COMMANDS_REPORT_NOTES_NOTES_H

#include "post/model/profile.h"
#include "post/read/folder.h"
#include "post/support/error.h"
#include "post/transform/gather.h"
#include "post/view/view.h"

/* Notes missing children and replaced runs. With `may_give_command`, a hint spells out the command that would
 * include the children. That suits only a plain report: a saved trace is read elsewhere, and a diff takes
 * other arguments. */
void note_runs(struct profile *profile, const struct sources *sources, bool may_give_command);

/* Warns where the ranks that were read do not make up one whole job. */
void note_jobs(struct profile *profile);

/* `present` has as its keys those ranks of the job of `member` that were read. */
void note_missing_ranks(struct profile *profile, const struct run *member, const struct map *present);

/* Adds one warning for each compiler that lacked its pass, however many runs and objects it built. A saved
 * trace has the notes, so it is not to store the warning too. */
void note_called_hooks(struct profile *profile);

/* For a choice that has left no calls in the gathered runs. Fails if it is the cause. */
bool check_thread_choice(struct profile *profile, const struct thread_choice *choice, struct error *error);

/* A mistyped option would otherwise hide behind another that matches. */
void note_unmatched_threads(struct profile *profile, const struct thread_choice *choice);

/* For a profile whose gathered tree has no paths. Fails, unless the tree `may_be_empty` and the choice of
 * threads is not to blame: then the reason is only a warning. */
bool explain_empty_tree(struct profile *profile, const struct thread_choice *choice, bool may_be_empty,
                        struct error *error);

/* Fails unless the heap on some run's paths has this name. */
bool check_heap_name(const char *name, struct profile *profile, struct error *error);

/* Says why the first run has nothing for this weight, and returns false. */
bool refuse_heap_weight(const struct weight *weight, struct profile *profile, struct error *error);

/* Fails if the runs have different heaps on their paths, as saved traces can. */
bool check_heaps_agree(const struct profile *profile, struct error *error);

/* Adds a notice for whatever could make the weight mislead. */
void note_heap_weight(const struct view_settings *settings, struct profile *profile);

#endif
