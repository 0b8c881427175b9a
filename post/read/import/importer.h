/* What the readers of other tools' formats share. An importer adds one run to a profile, and gives a reader
 * the steps to fill it: find a sample's thread, turn its names into frames, add its stack to that thread's
 * tree, and record its values on the last node. The profile owns all that is made.
 *
 * Real times go in METRIC_SELF_NS, real counts in METRIC_CALLS, and any other quantity in METRIC_AMOUNT, with
 * `run->unit` set. A number of samples that is known to be one also goes in METRIC_SAMPLES. */
#ifndef IFLAME_POST_READ_IMPORT_IMPORTER_H
#define IFLAME_POST_READ_IMPORT_IMPORTER_H

#include "post/read/format.h"
#include "post/support/pointer_map.h"

/* The man page states these, and the limits of post/read/gunzip.h. */
enum {
    IMPORT_LINE_MAX = 16 << 20, /* bytes */
    IMPORT_DEPTH_MAX = 100000,  /* frames in a stack */
    IMPORT_PATHS_MAX = 16 * 1000 * 1000,
    IMPORT_LOADED_MAX = 1 << 30, /* bytes, unpacked, of a format that cannot be streamed */
};

struct importer {
    const struct read_options *options;
    struct profile *profile;
    struct run *run;
    struct pointer_map threads;
    uint64_t path_count;

    /* These are for the format's own use, and are freed with the importer. */
    struct arena scratch;
    struct map known_frames; /* from whatever it knows a function by, to the frame's index */
};

/* Adds a run to the profile. `format` is for people, as in "folded stacks", and is not copied. */
void importer_init(struct importer *importer, const struct read_options *options, struct profile *profile,
                   const char *path, const char *format);
void importer_deinit(struct importer *importer);

/* Loads an input that cannot be streamed, and has `read` fill in a run from it. `read` must refuse more than
 * IMPORT_LOADED_MAX bytes. */
bool import_whole(const struct reader *reader, struct input *input, struct profile *profile,
                  const char *format,
                  bool (*read)(struct importer *importer, struct cursor bytes, struct error *error),
                  struct error *error);

/* Returns the thread that has this key, of the format's choosing. A new one has this id, no name, and the
 * heading "Thread ID". */
struct thread *importer_thread(struct importer *importer, uint64_t key, uint64_t id);

/* The owner of the stacks for which the input names no thread. --by-thread gives it no heading. */
struct thread *importer_unknown_thread(struct importer *importer);

/* Returns the index of a function, whose id follows from its full name and its module's file name.
 * Its `name` must be set, and its id and kind are ignored. */
uint32_t importer_function(struct importer *importer, const struct frame *function);

/* The same for a symbol of compiled code, mangled or not, which is named as in a native trace: without
 * parameters or clone suffix. `module` may be a path. It and `file` may be NULL. */
uint32_t importer_symbol(struct importer *importer, const char *symbol, const char *module, const char *file);

/* For formats that have a line at every level of a stack. With --lines, returns a frame such as "parse:12" to
 * use instead of the function; otherwise, or if `line` is 0, the function itself. */
uint32_t importer_function_at(struct importer *importer, uint32_t function, uint32_t line);

/* Returns the node that takes the self values of `node` at this line: a FRAME_LINE child if lines are wanted,
 * `line` is not 0 and the node's frame does not stand for a line already; otherwise `node`. */
uint32_t importer_line_node(struct importer *importer, struct tree *tree, uint32_t node, uint32_t line);

/* The frame for a part of a stack that is missing, with a name such as "[unknown]". */
uint32_t importer_unplaced(struct importer *importer, const char *name);

/* As tree_child(), but counts the paths. */
uint32_t importer_child(struct importer *importer, struct tree *tree, uint32_t parent, uint32_t frame);

/* Call this with a stack's last node. It gives "[unknown]" to a stack without frames, and fails past the
 * limit on paths. */
bool importer_end_stack(struct importer *importer, struct tree *tree, uint32_t *node, struct error *error);

/* Moves `*node` down a whole stack, which is given leaf first, and ends it. */
bool importer_add_stack(struct importer *importer, struct tree *tree, uint32_t *node, const uint32_t *frames,
                        size_t depth, struct error *error);

/* For a profile whose unit is "samples". */
void record_samples(struct measures *measures, uint64_t count);

/* Makes some metrics, given as bits, known on every path, and marks them all. */
void importer_complete(struct importer *importer, uint32_t metrics, uint16_t marks);

/* These fill in the error and return false. `events` lists the input's, or is NULL if it has no choice. */
bool importer_refuse_depth(const struct importer *importer, struct error *error);
bool importer_refuse_event(const struct importer *importer, const char *events, struct error *error);

#endif
