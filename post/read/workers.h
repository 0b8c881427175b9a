/* The traces in a file of workers, which holds those of the children that a process forked after it had
 * changed its user or its root folder. trace_extent has the layout. */
#ifndef IFLAME_POST_READ_WORKERS_H
#define IFLAME_POST_READ_WORKERS_H

#include "post/support/error.h"
#include "runtime/trace_format.h"

/* Calls `take` with the name of each worker of the process whose trace is at `path`. */
void list_workers(const char *path, void (*take)(const char *name, void *context), void *context);

struct worker {
    int descriptor; /* of the whole file */
    uint64_t first_extent;
    struct trace_header header;
};

/* Returns false if `name` is not that of a worker. */
bool worker_open(struct worker *worker, const char *name);
void worker_close(struct worker *worker);

bool worker_is_alive(const struct worker *worker);

/* Returns a descriptor of its trace in one piece, or -1. */
int worker_assemble(const struct worker *worker, const char *name, struct error *error);

#endif
