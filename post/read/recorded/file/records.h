/* Takes a trace's records from its file one after another. A large trace is packed when its process ends, as
 * runtime/trace_packing.h describes, and its records are unpacked here. The source borrows its input and
 * header. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_RECORDS_H
#define IFLAME_POST_READ_RECORDED_FILE_RECORDS_H

#include "post/read/input.h"
#include "runtime/trace_format.h"
#include "runtime/trace_packing.h"

struct record_source {
    struct input *input;
    const struct trace_header *header;
    uint64_t offset; /* of the next record, as references count it */
    /* Only for a packed trace: */
    uint64_t tag_at; /* in the file */
    unsigned zeros_taken;
    struct trace_packing history;
    uint64_t *words;
    size_t capacity;
};

void record_source_init(struct record_source *source, struct input *input, const struct trace_header *header);
void record_source_deinit(struct record_source *source);

/* The whole record at `offset`, which lasts until the next call. Fails where the records no longer chain. */
bool record_source_next(struct record_source *source, struct cursor *bytes);

#endif
