/* Collects copies of runs for saving, while a report gathers and frees their trees. A few runs stay apart,
 * with their timelines. Of more, those that were recorded alike are merged, and so are their threads of one
 * name, so that memory stays in proportion to the merged tree. */
#ifndef IFLAME_POST_FORMATS_SAVED_KEEPER_H
#define IFLAME_POST_FORMATS_SAVED_KEEPER_H

#include "post/model/profile.h"
#include "post/support/pointer_map.h"

enum { RUNS_APART_MAX = 32 };

struct keeper {
    struct profile *profile; /* whose frames and arena it uses */
    size_t apart_max;
    struct run *runs, *last_run; /* an unselected part is only the first part of a selected one */
    size_t run_count;
    bool is_merging;

    struct pointer_map merged; /* runs and parts, by a hash of what must agree for them to be merged */
    struct map pids;
    struct merged_process *processes;
    size_t process_count, process_capacity;
};

void keeper_init(struct keeper *keeper, struct profile *profile, size_t apart_max);
void keeper_deinit(struct keeper *keeper);

/* Says that at least so many runs will come, which spares it keeping the first of them apart in vain. Returns
 * whether they may stay apart. */
bool keeper_expect(struct keeper *keeper, size_t count);

/* Takes the selected threads of a run that has been through gather_sums(). */
void keeper_add(struct keeper *keeper, const struct run *run);

/* Call it once, after the last run. */
void keeper_finish(struct keeper *keeper);

#endif
