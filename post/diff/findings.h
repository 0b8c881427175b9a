/* Puts a diff into the sentences that its outputs start and end with: what changed, and what could have
 * shown. Its entries and functions must be complete. */
#ifndef IFLAME_POST_DIFF_FINDINGS_H
#define IFLAME_POST_DIFF_FINDINGS_H

#include "post/diff/diff.h"

void describe_findings(struct diff *diff);
void describe_noise(struct diff *diff);

#endif
