/* Takes apart the lines that 'perf script' prints. Which fields they have depends on its version and options.
 */
#ifndef IFLAME_POST_READ_IMPORT_PERF_LINES_H
#define IFLAME_POST_READ_IMPORT_PERF_LINES_H

#include "post/read/import/lines.h"

/* A part of a line. A field that is absent has no length. */
struct span {
    char *at;
    size_t length;
};

/* "COMMAND PID/TID [CPU] TIME: PERIOD EVENT: REST" */
struct perf_head {
    struct span command, event;
    struct line rest; /* a tracepoint's arguments, or the only frame of a sample without a stack */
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
bool parse_perf_head(struct line line, struct perf_head *head);
bool parse_perf_frame(struct line line, struct perf_frame *frame);
bool parse_perf_source(struct line line, struct perf_source *source);

/* Whether a word of the line ends in a colon, as a time and an event do. This is quicker than parsing it. */
bool may_have_time_or_event(struct line line);

/* The frame on a head's own line, among whatever other fields were asked for. */
bool parse_perf_head_frame(const struct perf_head *head, struct perf_frame *frame);

/* Whether a head is that of a record such as PERF_RECORD_COMM, and so of no sample. */
bool is_perf_record(const struct perf_head *head);

/* Registers or an instruction's bytes, which stand in place of the blank line after a stack. */
bool is_perf_trailer(struct line line);

/* The length of an event's name without modifiers such as ":ppp" or "/period=1000/u". */
size_t perf_event_length(struct span event);

static inline bool span_is(struct span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.at, text, span.length) == 0;
}

#endif
