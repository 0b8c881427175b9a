/* Acts on a running program through its trace, with no signal and without stopping it. */
#ifndef IFLAME_POST_COMMANDS_CTL_CONTROL_H
#define IFLAME_POST_COMMANDS_CTL_CONTROL_H

#include "post/support/error.h"
#include "runtime/trace_format.h"

#include <stdio.h>

struct controlled_thread {
    trace_ref ref;
    uint32_t tid; /* of the first thread that used its tree */
    char name[TRACE_THREAD_NAME_SIZE + 1];
    bool recorded; /* as far as its own switch goes */
};

struct control_status {
    uint32_t pid;
    uint64_t start_unix_ns; /* with the pid, it tells one run from the next */
    bool running;
    bool paused;
    struct controlled_thread *threads; /* those that have not ended; the caller frees the array */
    size_t thread_count;
};

bool control_read_status(const char *trace_path, struct control_status *status, struct error *error);

/* Pauses or resumes one thread, or with 0 the whole process. Fails if the program has ended. Asking for what
 * already holds is no failure. */
bool control_set_paused(const char *trace_path, trace_ref thread, bool paused, struct error *error);

/* Writes the trace as it is now, as one that ends at this moment. */
bool control_snapshot(const char *trace_path, FILE *stream, struct error *error);

#endif
