/* Reads a *batch* of many inputs on all processors. They start and finish in order, so the figures are the
 * same as from reading them one after another. */
#ifndef IFLAME_POST_READ_BATCH_H
#define IFLAME_POST_READ_BATCH_H

#include "post/read/folder.h"
#include "post/read/read.h"

/* It lasts only for the call that it is given to. The profile owns the runs. */
struct read_result {
    const struct source *source;
    struct run *first_run; /* NULL after a failure, which leaves no run in the profile */
    struct run *last_run;  /* the profile's list may go on with runs that are still being read */
    struct error *error;   /* which the function may take over */
};

/* Is given each input's result in turn, while no other thread uses the profile. Returns false to stop. */
typedef bool result_function(const struct read_result *result, void *context);

/* Returns false if it was stopped. Only a few inputs are in memory at once. */
bool reader_read_all(struct reader *reader, const struct sources *sources, const char *snapshot,
                     struct profile *profile, result_function *take_result, void *context);

#endif
