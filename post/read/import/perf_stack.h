/* The stack of one perf sample, collected from its lines, which come leaf first. */
#ifndef IFLAME_POST_READ_IMPORT_PERF_STACK_H
#define IFLAME_POST_READ_IMPORT_PERF_STACK_H

#include "post/read/import/importer.h"
#include "post/read/import/perf_lines.h"

/* Starts zeroed, but for its importer. It serves one sample after another. */
struct perf_stack {
    struct importer *importer;
    struct perf_level *levels;
    size_t depth, capacity;

    struct arena arena;
    const char **texts; /* each symbol, module and file once, since lines do not last */
    size_t text_capacity;
    struct map texts_by_hash;
    struct map functions; /* by their texts */
    const char *main_module;
    struct map outermost; /* the symbols at which stacks have started, as keys */
    uint32_t *made;       /* the frames of the functions that have a symbol */
    size_t made_count, made_capacity;
    struct map lone_inlines; /* those of them that were inlined into no host, as keys */
    bool has_inlined_frames;
};

void perf_stack_deinit(struct perf_stack *stack);

bool perf_stack_add_caller(struct perf_stack *stack, const struct perf_frame *frame, struct error *error);

/* For the frame that was added last, of which there is one. */
void perf_stack_set_source(struct perf_stack *stack, const struct perf_source *source);

/* Moves `*node` down the stack to its leaf, and empties the stack. */
bool perf_stack_follow(struct perf_stack *stack, struct tree *tree, uint32_t *node, struct error *error);

/* Whether an earlier stack had the same outermost frame as this one, which has at least one. */
bool perf_stack_starts_as_usual(const struct perf_stack *stack);

/* perf prints no module for an inlined frame, which so takes that of its host: the next frame at its address.
 * But perf also calls a host inlined if its symbol differs from its name in the debug information, as that of
 * a clone does. Call this after the last sample, to make such a frame one with its namesake that has a
 * module. */
void perf_stack_place_lone_inlines(struct perf_stack *stack);

/* The path of the module that has "main", or else of the one that `command` is named for, or NULL. */
const char *perf_stack_find_executable(const struct perf_stack *stack, const char *command);

#endif
