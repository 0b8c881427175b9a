/* Tells the user the likely reason why there is nothing to show. */
#ifndef IFLAME_POST_COMMANDS_REPORT_NOTES_EMPTY_H
#define IFLAME_POST_COMMANDS_REPORT_NOTES_EMPTY_H

#include "post/support/error.h"
#include "post/transform/gather.h"

/* For a profile whose gathered tree has no paths. Fails, unless the tree `may_be_empty` and the choice of
 * threads is not to blame: then the reason is only a warning. */
bool explain_empty_tree(struct profile *profile, const struct thread_choice *choice, bool may_be_empty,
                        struct error *error);

#endif
