/* The two sides of a comparison. Whatever is listed for each run has the runs of BEFORE first. */
#ifndef IFLAME_POST_DIFF_SIDE_H
#define IFLAME_POST_DIFF_SIDE_H

#include <stddef.h>

enum side { BEFORE, AFTER, SIDE_COUNT };

/* Where a side's runs start in such a list. `counts` has the number of runs of each side. */
static inline size_t first_run(const size_t *counts, enum side side)
{
    return side == AFTER ? counts[BEFORE] : 0;
}

#endif
