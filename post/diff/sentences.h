/* The last step in making a diff puts it into sentences, once its entries and functions are complete. */
#ifndef IFLAME_POST_DIFF_SENTENCES_H
#define IFLAME_POST_DIFF_SENTENCES_H

#include "post/diff/diff.h"

/* Fills in the captions and the warnings. */
void describe_sides(struct diff *diff);

/* Fills in the verdict and the findings. */
void describe_findings(struct diff *diff);

void describe_noise(struct diff *diff);

#endif
