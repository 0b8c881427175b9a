/* Explains the --thread, --label and --by-label options that match nothing, by telling what there is to
 * match. The profile's runs must have been gathered. */
#ifndef IFLAME_POST_COMMANDS_REPORT_NOTES_THREADS_H
#define IFLAME_POST_COMMANDS_REPORT_NOTES_THREADS_H

#include "post/support/error.h"
#include "post/transform/gather.h"

/* For a choice that has left no calls. Fails if it is the cause. */
bool check_thread_choice(struct profile *profile, const struct thread_choice *choice, struct error *error);

/* A mistyped option would otherwise hide behind another that matches. */
void note_unmatched_threads(struct profile *profile, const struct thread_choice *choice);

#endif
