/* Checks each of a trace's records, and makes an entry of it. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_PARSING_H
#define IFLAME_POST_READ_RECORDED_FILE_PARSING_H

#include "post/read/input.h"
#include "post/read/recorded/file/entries.h"

/* `trace` has its header and its extent, and no entries yet. */
void parse_records(struct trace_file *trace, struct input *input);

#endif
