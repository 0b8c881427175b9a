/* An imported profile can measure something other than time, such as cycles. Its values are then amounts
 * (METRIC_AMOUNT), kept as whole numbers with some decimals. Runs add up only if unit and decimals agree. */
#ifndef IFLAME_POST_MODEL_UNITS_H
#define IFLAME_POST_MODEL_UNITS_H

#include "post/model/profile.h"
#include "post/support/error.h"

/* Fails unless two runs that have units have the same. `remedy` says what they are wanted for. */
bool check_same_unit(const struct run *first, const struct run *run, const char *remedy, struct error *error);

/* Gives `decimals` to amounts that had `from`, which is no more. Fails if their sum would be too large. */
bool shift_amounts(struct tree *tree, uint32_t from, uint32_t decimals, struct error *error);

/* Gives a run that has just been read, and those before it, the same decimals. `gathered` holds what has been
 * taken out of those, or is NULL. Fails if their units differ, or the amounts do not fit. */
bool align_unit(struct profile *profile, struct run *run, struct tree *gathered, struct error *error);

#endif
