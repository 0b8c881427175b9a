/* Checks each of a trace's records, and makes an entry of it. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_PARSING_H
#define IFLAME_POST_READ_RECORDED_FILE_PARSING_H

#include "post/read/recorded/file/entries.h"

/* Needs the trace's header. */
void parse_records(struct trace_file *trace, struct input *input, enum slot_extent extent);

#endif
