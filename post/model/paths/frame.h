/* A frame is one step of a call path: usually a function, but also whatever else can be a box in a flame
 * graph. Each is stored once for the whole profile, and trees name it by its index. Two functions with the
 * same name, which are called namesakes, are different frames. The table owns its frames' texts. */
#ifndef IFLAME_POST_MODEL_PATHS_FRAME_H
#define IFLAME_POST_MODEL_PATHS_FRAME_H

#include "post/support/arena.h"
#include "post/support/map.h"

#include <stdbool.h>
#include <string.h>

enum frame_kind {
    FRAME_FUNCTION,
    FRAME_UNNAMED,   /* a function with no symbol: "module+0xoffset" */
    FRAME_LINE,      /* "parse:12": a part of its parent's self time, with that function's file */
    FRAME_UNPLACED,  /* "[blocked]", "[incomplete stack]" and the like: time whose path is unknown */
    FRAME_TRUNCATED, /* "[truncated]": paths that the recorder had no room for */
    FRAME_OMITTED,   /* "[hidden]", "[deeper]": what a transform took out */
    FRAME_THREAD,    /* the heading of a thread or a process; see frame_kind_is_heading */
    FRAME_ROOT,      /* "all" */
    FRAME_ZONE,      /* counted and timed like a function, but named by the program */
    FRAME_LABEL,     /* the heading of a label: "request=get" */
    FRAME_TYPE,      /* "[type Node]": the blocks of one type that its parent declared in a heap */
};

/* The symbol by which a sampled function is matched with one that was counted in another build. A saved trace
 * keeps it, since the modules may be gone. See `struct symbol`. */
struct frame_symbol {
    const char *linkage_name, *source_name;
    uint64_t address, module_build;
    uint32_t column;
    bool is_local, lacks_linkage_name, is_inlined;
    bool is_counted;
};

/* The line that a function is called from. Line 0 stands for any of its caller's. */
struct frame_site {
    uint64_t caller_id;
    const char *file; /* or NULL */
    uint32_t line;
};

/* The texts may hold any bytes but zero. */
struct frame {
    uint64_t id;           /* the same across runs and builds; namesakes differ in it */
    const char *name;      /* demangled, without return type, parameters or clone suffix */
    const char *full_name; /* with parameters */
    const char *module;    /* the file name of the executable or library, or NULL */
    const char *file;      /* the source's path, or NULL */
    uint32_t line;         /* or 0 */
    enum frame_kind kind;
    uint64_t function_id;              /* for a function at a line or a site, the id of the whole; or 0 */
    const struct frame_site *site;     /* for the calls from one call site, as "work (app.c:12)"; or NULL */
    const struct frame_symbol *symbol; /* NULL unless the reader was asked for it */
};

/* The index of the frame of every tree's root. */
enum { ROOT_FRAME = 0 };

struct frames {
    struct frame *items; /* moves when a frame is added */
    uint32_t count;
    size_t capacity;
    struct map by_id;
    struct arena texts;
};

void frames_init(struct frames *frames);
void frames_deinit(struct frames *frames);

/* Returns the index of the frame with this id, adding a copy of `frame` and its texts if there is none.
 * A NULL full name means the name. A source position fills in for one that was missing, and a Fortran
 * procedure's name replaces its symbol. */
uint32_t frames_intern(struct frames *frames, const struct frame *frame);

/* The same for a marker: a frame that is no function, whose id follows from its kind and name. */
uint32_t frames_intern_marker(struct frames *frames, enum frame_kind kind, const char *name);

/* The same for a FRAME_LINE of a recorded function. A NULL file means the function's. */
uint32_t frames_intern_line(struct frames *frames, uint32_t function_index, const char *file, uint32_t line);

/* The same for a function's calls from one site. A NULL file means the caller's. */
uint32_t frames_intern_site(struct frames *frames, uint32_t callee_index, uint32_t caller_index,
                            const char *file, uint32_t line);

uint32_t frames_intern_truncated(struct frames *frames);

/* The earlier frame that has this one's `function_id`, or the root's. */
uint32_t frames_whole_function(const struct frames *frames, uint32_t frame);

/* The frame itself, unless it has a site. */
static inline uint32_t frames_without_site(const struct frames *frames, uint32_t frame)
{
    return frames->items[frame].site ? frames_whole_function(frames, frame) : frame;
}

/* The caller of a frame that has a site. */
static inline uint32_t frames_site_caller(const struct frames *frames, const struct frame *frame)
{
    return map_find(&frames->by_id, frame->site->caller_id);
}

static inline bool frame_is_of_any_line(const struct frame *frame)
{
    return frame->site && frame->site->line == 0;
}

static inline bool frame_is_function(const struct frame *frame)
{
    return frame->kind == FRAME_FUNCTION || frame->kind == FRAME_UNNAMED || frame->kind == FRAME_ZONE;
}

/* perf starts each stack with the name of its task, which is kept as a function of this module. */
#define COMMAND_MODULE "[command]"

static inline bool frame_is_command(const struct frame *frame)
{
    return frame->module && strcmp(frame->module, COMMAND_MODULE) == 0;
}

/* Where threads, processes or labels are kept apart, a frame for each stands between the root and its calls.
 * Such a frame is called a heading, and is said to head the paths below it. */
static inline bool frame_kind_is_heading(enum frame_kind kind)
{
    return kind == FRAME_THREAD || kind == FRAME_LABEL;
}

#endif
