/* Readings of a trace's clock. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_CLOCK_H
#define IFLAME_POST_READ_RECORDED_FILE_CLOCK_H

#include "post/read/recorded/file/entries.h"

/* The trace's clock at this moment, if its process is on this machine. */
uint64_t trace_ticks_now(const struct trace_header *header);

#endif
