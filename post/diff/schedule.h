/* Tells whether the two sides of a diff were run in turns, which decides how much noise they share. */
#ifndef IFLAME_POST_DIFF_SCHEDULE_H
#define IFLAME_POST_DIFF_SCHEDULE_H

#include "post/diff/diff.h"

enum schedule {
    SCHEDULE_OTHER, /* or unknown */
    /* Linux tends to start each process on another core than the last, so each side can have its own. */
    SCHEDULE_TURNS,
    /* The machine's slow phases fall on both sides alike. */
    SCHEDULE_TURNS_ON_ONE_CPU,
};

enum schedule find_schedule(const struct diff *diff);

#endif
