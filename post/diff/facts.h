/* Says what the runs of a diff were, and in what they differ besides the code, such as the compiler. */
#ifndef IFLAME_POST_DIFF_FACTS_H
#define IFLAME_POST_DIFF_FACTS_H

#include "post/diff/diff.h"

/* Fills in the captions and the warnings. */
void describe_sides(struct diff *diff);

#endif
