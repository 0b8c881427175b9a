/* Puts a diff into sentences. Its entries and functions are complete. */
#ifndef IFLAME_POST_DIFF_FINDINGS_H
#define IFLAME_POST_DIFF_FINDINGS_H

#include "post/diff/diff.h"

void describe_findings(struct diff *diff);
void describe_noise(struct diff *diff);

#endif
