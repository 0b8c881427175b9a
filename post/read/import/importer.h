/* What the readers of other tools' formats share: a run, its threads and frames, and the limits.
 *
 * Real times go in METRIC_SELF_NS, real counts in METRIC_CALLS, and any other quantity in METRIC_AMOUNT, with
 * `run->unit` set. A number of samples that is known to be one also goes in METRIC_SAMPLES. */
#ifndef IFLAME_POST_READ_IMPORT_IMPORTER_H
#define IFLAME_POST_READ_IMPORT_IMPORTER_H

#include "post/read/format.h"

/* docs/importing.md states these, and the limits of post/read/gunzip.h. */
enum {
    IMPORT_LINE_MAX = 16 << 20, /* bytes */
    IMPORT_DEPTH_MAX = 100000,  /* frames in a stack */
    IMPORT_PATHS_MAX = 16 * 1000 * 1000,
    IMPORT_LOADED_MAX = 1 << 30, /* bytes, unpacked, of a format that cannot be streamed */
};

struct importer {
    const struct read_options *options;
    struct input *input;
    struct profile *profile;
    struct run *run;

    struct map threads_by_key;
    struct thread **threads;
    size_t thread_capacity;
    uint64_t path_count;
};

/* Adds a run to the profile. `format` is for people, as in "folded stacks", and is not copied. */
void importer_init(struct importer *importer, const struct reader *reader, struct input *input,
                   struct profile *profile, const char *format);
void importer_deinit(struct importer *importer);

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

/* As tree_child(), but counts the paths. */
uint32_t importer_child(struct importer *importer, struct tree *tree, uint32_t parent, uint32_t frame);

/* Call this with a stack's last node. It gives "[unknown]" to a stack without frames, and fails past the
 * limit on paths. */
bool importer_end_stack(struct importer *importer, struct tree *tree, uint32_t *node, struct error *error);

/* Makes some metrics, given as bits, known on every path, and marks them all. */
void importer_complete(struct importer *importer, uint32_t metrics, uint16_t marks);

/* These fill in the error and return false. `events` lists the input's, or is NULL if it has no choice. */
bool importer_refuse_depth(const struct importer *importer, struct error *error);
bool importer_refuse_event(const struct importer *importer, const char *events, struct error *error);

#endif
