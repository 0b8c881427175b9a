/* The first step of reading a recorded trace: from the bytes of a file, which may be damaged or still be
 * written to, to the entries of entries.h. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_LOAD_H
#define IFLAME_POST_READ_RECORDED_FILE_LOAD_H

#include "post/read/input.h"
#include "post/read/recorded/file/entries.h"

/* Fails if the header cannot be used. Call trace_file_deinit() even then. */
bool trace_file_init(struct trace_file *trace, struct input *input, enum slot_extent extent,
                     struct error *error);

#endif
