/* A chunk holds its events as differences from one to the next; runtime/trace_format.h gives the encoding.
 * This decodes them in the order in which they were written. Their references are not checked. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_EVENTS_H
#define IFLAME_POST_READ_RECORDED_FILE_EVENTS_H

#include "post/read/recorded/file/entries.h"
#include "post/support/cursor.h"

struct raw_event {
    uint64_t kind; /* enum trace_event_kind, or one that a later release added */
    uint64_t subject;
    uint64_t start, end; /* in ticks */
};

struct event_reader {
    struct cursor bytes;
    uint32_t left;
    uint64_t node;          /* of the last event in the short form */
    struct raw_event event; /* the last that was read */
};

static inline struct event_reader events_of_chunk(const struct chunk_entry *chunk)
{
    return (struct event_reader){{chunk->events, chunk->size}, .left = chunk->count};
}

/* Returns false after the last event, or at one that is damaged. */
bool read_next_event(struct event_reader *reader);

#endif
