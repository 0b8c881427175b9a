/* A gzipped pprof profile that is written a piece at a time, so that its stacks are never all in memory. */
#ifndef IFLAME_POST_FORMATS_PPROF_WRITE_STREAM_H
#define IFLAME_POST_FORMATS_PPROF_WRITE_STREAM_H

#include "post/formats/pprof/profile.pb-c.h"
#include "post/support/arena.h"
#include "post/support/map.h"

#include <stdio.h>
#include <zlib.h>

/* It must not move while it is open. */
struct pprof_stream {
    FILE *out;
    z_stream zlib;
    uint8_t *pending; /* packed, and not yet compressed */
    size_t length, capacity;
    struct map strings; /* by hash */
};

void pprof_stream_open(struct pprof_stream *stream, FILE *out);

/* Adds the fields that `piece` has. */
void pprof_stream_add(struct pprof_stream *stream, const Pprof__Profile *piece);

/* Returns the index of a text, which is added if it is new. NULL is the empty one. */
int64_t pprof_stream_string(struct pprof_stream *stream, const char *text);

void pprof_stream_close(struct pprof_stream *stream);

#endif
