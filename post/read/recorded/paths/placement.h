/* Decides which path a sampled address belongs to. The runtime noted the path that was open, called the *top*
 * here, but the address may be in a function's prologue, in code that the optimizer has moved, or in code
 * that counts no calls. Its inline chain tells.
 *
 *     the address is in                                the sample goes to
 *     the top, or a call that was inlined into it      that call
 *     a callee, before its entry or after its exit     that callee
 *     code that was moved out of a caller or sibling   that caller or sibling
 *     a function that counts no calls                  a path below the library call, or else below the top
 *     the runtime, or an instruction of the pass's     the profiler's cost
 *     a missing module, or a function not called here  the top */
#ifndef IFLAME_POST_READ_RECORDED_PATHS_PLACEMENT_H
#define IFLAME_POST_READ_RECORDED_PATHS_PLACEMENT_H

#include "post/read/recorded/naming/frames.h"
#include "post/read/recorded/paths/paths.h"

/* It borrows the thread. */
struct placer {
    struct thread_import *thread;
    struct map children; /* paths, by parent and frame */
    /* Samples fall under few paths, so a node's children wait in a list until one is looked for. */
    uint32_t *first_waiting, *next_waiting;
    uint32_t node_count;
    struct map counted;      /* the frames of the thread's nodes, and of the run's truncated calls */
    struct placed_site site; /* the one that is being read */
    bool whole_chains;       /* whether the system's libraries show what was inlined in them too */
};

struct placement {
    uint32_t path;
    const struct place_level *level; /* the one that the path stands for, or NULL */
};

/* Call it when the thread's paths are those of its nodes. */
void placer_init(struct placer *placer, struct thread_import *thread, bool whole_chains);
void placer_deinit(struct placer *placer);

/* `from` is the path of the site's parent. Adds paths for code without hooks. Those go below the frame
 * `callee`, which the path was calling, unless that is ROOT_FRAME. */
struct placement place_code(struct placer *placer, uint32_t from, uint32_t callee,
                            const struct code_place *place);

/* The path of an uncounted function that `parent` calls, or `parent` itself for ROOT_FRAME. */
uint32_t place_callee(struct placer *placer, uint32_t parent, uint32_t callee);

/* The path of a function's truncated calls below `parent`, or of `[truncated]` itself for NULL. */
uint32_t place_truncated(struct placer *placer, uint32_t parent, const struct function_entry *function);

/* The child of `parent` that is a FRAME_UNPLACED of this name. */
uint32_t place_marker(struct placer *placer, uint32_t parent, const char *name);

#endif
