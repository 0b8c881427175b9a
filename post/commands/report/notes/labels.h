/* Explains --label and --by-label options that match nothing. The runs have been gathered. */
#ifndef IFLAME_POST_COMMANDS_REPORT_NOTES_LABELS_H
#define IFLAME_POST_COMMANDS_REPORT_NOTES_LABELS_H

#include "post/support/error.h"
#include "post/transform/gather.h"

/* For a choice that has left no calls. Fails if labels are the cause. */
bool check_label_choice(struct profile *profile, const struct thread_choice *choice, struct error *error);

/* A mistyped one would otherwise hide behind another that matches. */
void note_idle_labels(struct profile *profile, const struct thread_choice *choice);

#endif
