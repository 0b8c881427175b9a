/* The numbers and names of the saved trace format, which docs/saved-traces.md explains. Files of every
 * released version must stay readable: add to these, and never change or reuse one. */
#ifndef IFLAME_POST_FORMATS_SAVED_FORMAT_H
#define IFLAME_POST_FORMATS_SAVED_FORMAT_H

#include "post/model/profile.h"

enum {
    /* Follows TRACE_MAGIC, in little-endian order. Recorded traces have those below SAVED_FIRST_VERSION. */
    SAVED_VERSION = 1001,
    SAVED_HEADER_SIZE = 12,
    SAVED_CHECKSUM_SIZE = 8,
    SAVED_COLUMNS_MAX = 64,
    /* Each frame gets a copy of a shared text, so a long one could make a small file fill the memory. */
    SAVED_SHARED_TEXT_MAX = 1024,
};

enum saved_record {
    SAVED_END,
    SAVED_METRICS,
    SAVED_TEXT,
    SAVED_FRAME,
    SAVED_NOTICE,
    SAVED_RUN,
    SAVED_TAG,
    SAVED_MODULE,
    SAVED_BUILD_NOTE,
    SAVED_LABEL,
    SAVED_THREAD,
    SAVED_STACK,
    SAVED_TREE,
    SAVED_TIMELINE,
    SAVED_PATHS,
    SAVED_MARK_NAME,
    SAVED_EVENTS,
    SAVED_SLOWEST,
    SAVED_HEAP,
    SAVED_HEAP_CLASSES,
    SAVED_HEAP_STEPS,
    SAVED_LOCK,
    SAVED_LOCK_USES,
    SAVED_LOCK_SPANS,
    SAVED_SITE_TREE,
    SAVED_CREATOR,
};

/* A frame as its record has it. References count from 1, and 0 is none. */
struct saved_frame {
    struct frame frame;
    struct frame_symbol symbol;
    uint32_t shared_module; /* a SAVED_TEXT record, instead of the frame's own text */
    uint32_t shared_file;
    uint32_t function;     /* the earlier frame that has its `function_id` */
    bool is_in_executable; /* of one of the runs */
};

/* The fields of a RUN record that tell its command; see commands.h. iflame 0.1.0 wrote only `line`. */
struct saved_command {
    const char *line;    /* all words or their stand-ins, joined by spaces */
    const char *program; /* this and the next two are as in struct command_line */
    const char *name;    /* with which `line` starts; NULL for a fleet's sum, which knows only programs */
    uint64_t stand_in_scope;
};

struct saved_notice {
    struct notice notice;
    uint32_t family; /* the same for those that differ only in their input and figures */
};

/* What each metric is called in a file. */
extern const char *const saved_metric_names[METRIC_COUNT];

/* The model's own values are stored, so new ones go at the end. */
_Static_assert(FRAME_UNNAMED == 1 && FRAME_LINE == 2 && FRAME_TRUNCATED == 4 && FRAME_ZONE == 8, "released");
_Static_assert(RUN_EXITED == 2 && RUN_DIED == 5 && RUN_TIMING_OFF == 3 && NOTICE_HINT == 1, "released");
_Static_assert(EVENT_MARK == 3 && EVENT_PAUSED == 4 && EVENT_SUSPENDED == 4, "released");
_Static_assert(HEAP_UNOBSERVED == 2 && HEAP_SIZE_CLASSES == 48, "released");
_Static_assert(MARK_SELF_SAMPLED == 1 << 4 && MARK_LONGEST_ESTIMATED == 1 << 8, "released");

#endif
