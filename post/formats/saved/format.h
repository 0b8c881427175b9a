/* The numbers and names of the saved trace format. Files of every released version must stay readable: add
 * to these, and never change or reuse one.
 *
 * After the header, each record is a type, a size and a body. Numbers are unsigned LEB128, and a text ends
 * with a zero byte. *Fields* are pairs of a key and a value: twice the field's number and a number, or
 * that plus 1 and a text. layouts.c numbers them. A *list* is a count and its items. A reader skips the
 * records, fields and metrics that it does not know, and the bytes after the end of a list or text. */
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
    SAVED_END,     /* the 64-bit XXH3 hash of all that came before; nothing follows it */
    SAVED_METRICS, /* a list of names, for the columns of trees */
    SAVED_TEXT,    /* a module's or file's name, which frames share; texts and frames are numbered from 1 */
    SAVED_FRAME,   /* fields, as are the next two */
    SAVED_NOTICE,
    SAVED_RUN,
    SAVED_TAG, /* this, the next and HEAP are fields of the latest run */
    SAVED_MODULE,
    SAVED_BUILD_NOTE, /* a text */
    SAVED_LABEL,      /* fields of the next THREAD, which is then a part of the latest one without labels */
    SAVED_THREAD,     /* fields */
    SAVED_STACK,      /* a list of the frames that the thread was in */
    SAVED_TREE,       /* a list of nodes; see trees.c */
    SAVED_TIMELINE,   /* fields; it and the next four follow the thread's last part, and are in timelines.c */
    SAVED_PATHS,
    SAVED_MARK_NAME,
    SAVED_EVENTS,
    SAVED_SLOWEST,
    SAVED_HEAP,
    SAVED_HEAP_CLASSES, /* this and the next are of the latest heap; see heaps.c */
    SAVED_HEAP_STEPS,
    SAVED_LOCK, /* these three are in locks.c */
    SAVED_LOCK_USES,
    SAVED_LOCK_SPANS,
    SAVED_SITE_TREE, /* the same thread's paths by call site, as a TREE */
    SAVED_CREATOR,   /* a list of the frames of the path that created the thread */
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
