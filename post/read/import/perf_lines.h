/* Takes apart the lines that 'perf script' prints. Each sample starts with a line that is here called its
 * "head". A line for each frame follows, leaf first, and below a frame there may be one for its source
 * position.
 *
 * Which fields a line has depends on perf's version and options. The spans point into the line, and that of
 * an absent field has no length. */
#ifndef IFLAME_POST_READ_IMPORT_PERF_LINES_H
#define IFLAME_POST_READ_IMPORT_PERF_LINES_H

#include "post/read/import/scan.h"

/* The kernel cuts longer names. */
enum { COMMAND_LENGTH_MAX = 15 };

/* "COMMAND PID/TID [CPU] TIME: PERIOD EVENT: REST" */
struct perf_head {
    struct span command, event;
    struct span rest; /* a tracepoint's arguments, or the only frame of a sample without a stack */
    uint64_t pid, tid, period, time_ns;
    bool has_tid, has_period, has_time;
    bool has_fine_time;   /* to the microsecond or better, as perf prints it */
    bool may_hide_period; /* "app 7777 250", if an editor squeezed its blanks, or else a command "app 7777" */
};

/* "ADDRESS SYMBOL+0xOFFSET (MODULE)" */
struct perf_frame {
    struct span address, symbol, module;
    bool is_inlined;
    bool is_certain; /* it has more than a hexadecimal word to show that it is a frame */
};

/* "FILE:LINE", below a frame. It has neither where perf knew none. */
struct perf_source {
    struct span file;
    uint32_t line;
    bool is_inlined;
};

/* These return false for a line of another kind, and leave it as it is. Editors change indents, so none of
 * them asks for one, and a head such as "dd 7 1.5: cycles:" passes for a frame too. */
bool parse_perf_head(struct span line, struct perf_head *head);
bool parse_perf_frame(struct span line, struct perf_frame *frame);
bool parse_perf_source(struct span line, struct perf_source *source);

/* Whether a word of the line ends in a colon, as a time and an event do. This is quicker than parsing it. */
bool may_have_time_or_event(struct span line);

/* The frame on a head's own line, among whatever other fields were asked for. */
bool parse_perf_head_frame(const struct perf_head *head, struct perf_frame *frame);

/* Whether a head is that of a record such as PERF_RECORD_COMM, and so of no sample. */
bool is_perf_record(const struct perf_head *head);

/* Registers or an instruction's bytes, which stand in place of the blank line after a stack. */
bool is_perf_trailer(struct span line);

/* The length of an event's name without modifiers such as ":ppp" or "/period=1000/u". */
size_t perf_event_length(struct span event);

#endif
