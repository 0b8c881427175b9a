/* Collects the stack of one perf sample from its lines, which come leaf first, and then adds it to a tree. */
#ifndef IFLAME_POST_READ_IMPORT_PERF_STACK_H
#define IFLAME_POST_READ_IMPORT_PERF_STACK_H

#include "post/read/import/importer.h"
#include "post/read/import/perf_lines.h"

/* Starts zeroed, but for its importer. It serves one sample after another. */
struct perf_stack {
    struct importer *importer;
    struct stack_entry *entries;
    size_t depth, capacity;

    struct pointer_map texts; /* a copy of each symbol, module and file, since lines do not last */
    const char *main_module;
    struct map outermost; /* as keys, the symbols at which stacks have started */
    uint32_t *named;      /* the frames of the functions that have a symbol */
    size_t named_count, named_capacity;
    struct map lacking_module; /* as keys, the inlined frames for which no module was found */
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

/* perf prints no module for an inlined frame, which so takes that of the next frame at its address. But perf
 * also marks that frame as inlined if its symbol differs from its name in the debug information, as a clone's
 * does. Call this after the last sample, to merge such a frame with the function of that name that has a
 * module. */
void perf_stack_find_missing_modules(struct perf_stack *stack);

/* The path of the module that has "main", or else of the one that `command` is named for, or NULL. */
const char *perf_stack_find_executable(const struct perf_stack *stack, const char *command);

#endif
