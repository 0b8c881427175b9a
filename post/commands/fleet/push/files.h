/* The trace files that are being pushed, followed from round to round. A file is told by its inode, and is
 * held open until all of it is sent, so that a new run may take its name. */
#ifndef IFLAME_POST_COMMANDS_FLEET_PUSH_FILES_H
#define IFLAME_POST_COMMANDS_FLEET_PUSH_FILES_H

#include "post/commands/fleet/push/process.h"
#include "post/read/read.h"

#include <sys/stat.h>

struct trace_source {
    struct trace_source *next;
    char *path;         /* where it was last seen */
    struct stat status; /* then */
    int descriptor;     /* or -1 */
    bool is_listed;     /* in this round */
    bool is_old;        /* it was found as NAME.old, an earlier run's trace */
    bool is_settled;    /* there is nothing to do until it changes */
    unsigned failed_reads;
    bool has_warned, is_refused; /* so that each is said once */
    int64_t counted_process;     /* the last that the summary counts, lest a later change count it again */
    struct sent_cache cache;
    /* It keeps the modules open, and so their names, when a new build replaces them. */
    struct shared_reader *reader;
};

/* Starts zeroed. */
struct trace_sources {
    struct trace_source *first, *last;
    struct shared_reader *fresh_reader; /* for the files that are first read in this round */
};

void trace_sources_deinit(struct trace_sources *sources);

/* Begins a round: finds the files and the folders' traces that `paths` name, and their NAME.old if
 * `with_old`. Returns how many of the paths gave nothing, and says why if `complains`. */
size_t trace_sources_scan(struct trace_sources *sources, char *const *paths, size_t count, bool with_old,
                          bool complains);

bool trace_source_read(struct trace_sources *sources, struct trace_source *source, struct profile *profile,
                       struct error *error);

void trace_source_settle(struct trace_source *source);

#endif
