/* The parts that labels divide a thread into. */
#ifndef IFLAME_POST_READ_RECORDED_TREES_LABELS_H
#define IFLAME_POST_READ_RECORDED_TREES_LABELS_H

#include "post/read/recorded/paths/paths.h"

/* The set of a LABELS record, in the profile's arena. */
const struct label_set *import_label_set(struct trace_import *import, struct labels_entry *entry);

/* A call keeps its whole duration when a change of labels splits its time, so it is judged against
 * what its path took under all labels. */
struct whole_paths {
    uint32_t *of_path; /* an index into the other two; NULL if the thread had no labels */
    struct path_time *times;
    double *calls;
};

/* Call it once the thread's times have been estimated with these costs. */
void whole_paths_init(struct whole_paths *whole, const struct thread_import *thread,
                      const struct hook_costs *costs);
void whole_paths_deinit(struct whole_paths *whole);

#endif
