/* What was measured under each label, whatever other labels came with it. */
#ifndef IFLAME_POST_VIEW_LABEL_TOTALS_H
#define IFLAME_POST_VIEW_LABEL_TOTALS_H

#include "post/model/run.h"

struct label_total {
    struct label label;
    struct measures sums; /* without durations */
};

/* Starts zeroed. */
struct label_totals {
    struct label_total *items; /* sorted by key and value */
    size_t count, capacity;
};

/* Adds the threads of a run that has been gathered: those that were selected, or else all. */
void label_totals_add(struct label_totals *totals, const struct run *run, bool only_selected);
void label_totals_deinit(struct label_totals *totals);

#endif
