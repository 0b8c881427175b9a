/* Settles a report's weight: the metric, such as time or calls, that sizes and ranks its paths. */
#ifndef IFLAME_POST_COMMANDS_REPORT_WEIGHT_H
#define IFLAME_POST_COMMANDS_REPORT_WEIGHT_H

#include "post/support/error.h"
#include "post/view/view.h"

/* Fills in the weight if none was asked for, and fails if the tree lacks the one that was. Warns of the
 * runs that lack what others have. */
bool choose_weight(struct view_settings *settings, const struct tree *tree, struct profile *profile,
                   struct error *error);

#endif
