/* The trace's bytes in memory. They never move, so the trace grows by spans. Needs the process lock. */
#ifndef IFLAME_SPANS_H
#define IFLAME_SPANS_H

#include "runtime/system/arch.h"
#include "runtime/trace_format.h"

#include <stddef.h>

/* The memory for the records from `first` up to the next span's. It begins at `start`, on the page where
 * the previous one's records end, so a file that all are mapped from has no gaps. */
struct span {
    struct span *previous;
    char *memory;
    uint64_t start, first, end;
};

struct spans {
    struct span *last;
    uint64_t used;      /* where the records end */
    bool any_is_shared; /* with a file */
};

extern HIDDEN struct spans iflame_spans;
extern HIDDEN struct trace_header *iflame_header;

static inline size_t iflame_span_size(const struct span *span)
{
    return (size_t)(span->end - span->start);
}

/* The span that would follow the last and reach at least `end`. It has no memory yet. NULL if memory has run
 * out. */
struct span *iflame_spans_next(uint64_t end);
void iflame_spans_append(struct span *next);

/* Writes all records to a file. Returns 0 or a negated errno. */
int iflame_spans_write(int descriptor);

/* Maps the span from a file, in the place of its memory if it has any. If that fails, the span keeps its
 * content. */
bool iflame_span_map(struct span *span, int descriptor, uint64_t offset);

/* For a forked child: keeps its writes out of its parent's records. With a descriptor of the file that all
 * are mapped from, it may still see the parent's later writes; with a negative one they are copied, which
 * costs more. Returns whether all are private now. */
bool iflame_spans_make_private(int descriptor);

#endif
