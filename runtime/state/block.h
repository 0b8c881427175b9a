/* What the runtime knows of each block beside its counters, and how a frame of the shadow stack stands for a
 * call that a block counts. Only the thread whose tree a block is in changes any of it. */
#ifndef IFLAME_STATE_BLOCK_H
#define IFLAME_STATE_BLOCK_H

#include "runtime/state/stack.h"

enum block_kind {
    BLOCK_RECORDED,
    BLOCK_FIRST_TRUNCATED, /* there was no room for its path. A stack has at most one such call open */
    BLOCK_TRUNCATED,       /* nor for its caller's block */
    BLOCK_UNRECORDED,      /* its thread is suspended. It only keeps the way back to its caller */
};

/* Unrecorded blocks are told apart by their depth up to this. Those from the next on serve every depth. */
enum { LAST_UNRECORDED_DEPTH = 256 };

struct block_key {
    const struct pass_descriptor *descriptor;
    union {
        struct node *node; /* BLOCK_RECORDED: the one that it is under */
        uintptr_t depth;   /* BLOCK_UNRECORDED */
    };
    /* A zone has begun in this frame, which has `node` for its path then, and only what is below it counts.
     * Else PASS_NONE. */
    uint32_t anchor;
    uint8_t kind;     /* enum block_kind */
    bool is_callback; /* it is not called straight from a slot, and so is never kept in one */
    bool must_return; /* its caller does not check the position, which a jump would leave elsewhere */
    /* These two tell no blocks apart. */
    bool is_running; /* the function is in a call that has a path */
    uintptr_t code;  /* an address in the function, for the trace */
};

struct timer {
    struct block_state *owner;
    struct pass_timer *words;
    uintptr_t address; /* of its function, or UNCOUNTED_ADDRESS */
    /* Where its calls count: `child` of `parent` is a node, a fold, or NULL for no path. */
    struct node *parent, *child;
    struct node *node;     /* the child, or the fold's target */
    uint64_t entries_seen; /* at its last trap */
    uint64_t chain;        /* of its open call; see sites/chains.h */
    trace_ref call;        /* the ambiguous one that it was entered by, or 0 */
    uint32_t frame;
    uint32_t taken; /* its entries minus its exits, but for the open calls that no frame holds */
    uint32_t holders, released_elsewhere;
    uint8_t levels; /* how often its function is on its path, or 0 until that is asked */
    bool is_linked, is_late;
    bool is_always_reentrant; /* by its block's kind, or by being a fold */
};

struct module;

struct block_state {
    /* Of its latest call, if it is a callback. A signal handler's call may have come and gone since. */
    uintptr_t frame_address;
    uint32_t exits_before; /* the low half of its first timer's, when that was stored */
    trace_ref first_call;  /* of its layout, or 0 until that is asked */
    struct pass_block *block;
    struct block_key key;
    struct tree *tree;
    union {
        const struct node *root;        /* BLOCK_RECORDED: of the labels that it is under */
        struct block_state *next_first; /* BLOCK_FIRST_TRUNCATED: the next of that kind */
    };
    struct module *module;
    uint32_t *links;           /* in the trace, or NULL */
    uint64_t *handed_over;     /* see record/overflow.h; NULL for any other block */
    struct timer *last_caller; /* only a guess at the call around it; see inline/settling.c */
    struct block_state *next;
    bool is_retired;
    bool lacks_paths;
    struct timer timers[];
};

/* See inline/routes.h. */
struct route {
    uintptr_t from;  /* 0 if the route is free */
    uintptr_t block; /* with 1 added if it is to be kept in the slot */
};

/* Open addressing, at most half full. A bigger table replaces it; the old one stays readable. */
struct routes {
    uintptr_t mask; /* for an offset in bytes */
    uintptr_t count;
    struct route slots[];
};

struct block_table;

/* A tree's. It starts zeroed. */
struct blocks {
    struct block_state *all;
    struct block_state *first_truncated; /* all of that kind which have a timer */
    struct block_state *last_open_first; /* only a guess; see inline/settling.c */
    struct block_table *table;
    struct routes *routes;
    uint32_t refused_routes;
    bool has_overflow;
    struct block_state *spare;
    size_t spare_size;
};

/* NULL for a sink. */
static inline struct block_state *iflame_block_state(const struct pass_block *block)
{
    return (struct block_state *)(block->state & ~(uintptr_t)PASS_BLOCK_IS_DEEP);
}

static inline const struct pass_frame *iflame_timer_frame(const struct timer *timer)
{
    return &pass_frames(timer->owner->key.descriptor)[timer->frame];
}

/* The frame must have one, as all have that hold a call or a frame with a timer. */
static inline struct timer *iflame_timer_of(struct block_state *state, uint32_t frame)
{
    return &state->timers[pass_frames(state->key.descriptor)[frame].timer];
}

/* That of the frame which its own is inlined into, or NULL. */
static inline struct timer *iflame_timer_parent(const struct timer *timer)
{
    return timer->frame == 0 ? NULL : iflame_timer_of(timer->owner, iflame_timer_frame(timer)->parent);
}

/* Whether it has a node of its own: one of an uncounted function, or an anchor, only passes its parent on. */
static inline bool iflame_timer_counts_on_node(const struct timer *timer)
{
    return timer->child && timer->child != timer->parent;
}

/* Whether a call that it counts may begin while another is open, on one stack. Such calls are not timed. */
static inline bool iflame_timer_is_reentrant(const struct timer *timer)
{
    if (timer->is_always_reentrant || !timer->node)
        return timer->is_always_reentrant;
    const struct details *details = timer->node->details;
    return details->is_passed_over || (timer->child == timer->parent && details->is_fold_target);
}

/* Has the block's tail calls made as jumps, if this is its first timer and within a recursion. A function
 * with a zone open makes none, as its last call may end the zone. */
static inline void iflame_timer_mark_if_deep(const struct timer *timer)
{
    const struct block_state *state = timer->owner;
    if (timer->frame == 0 && iflame_timer_is_reentrant(timer) && state->key.anchor == PASS_NONE &&
        !state->key.must_return)
        state->block->state |= PASS_BLOCK_IS_DEEP;
}

/* The calls that it has counted as open, and that no frame holds. */
static inline int32_t iflame_timer_open_calls(const struct timer *timer)
{
    const volatile struct pass_timer *words = timer->words;
    return (int32_t)((uint32_t)(trace_countdown_count(words->entries) - words->exits) - timer->taken);
}

/* A fiber may end on another thread, which must not touch the block. */
static inline int32_t iflame_timer_holders(const struct timer *timer)
{
    return (int32_t)(timer->holders - __atomic_load_n(&timer->released_elsewhere, __ATOMIC_RELAXED));
}

/* Whether a frame holds its innermost open call. */
static inline bool iflame_timer_is_held(const struct timer *timer)
{
    return iflame_timer_holders(timer) > 0 && iflame_timer_open_calls(timer) <= 0;
}

/* The timer that a frame was pushed for; NULL if it is a hook's, a zone's or only a part of a path. */
static inline struct timer *iflame_frame_timer(const struct frame *frame)
{
    return iflame_frame_is_inline(frame) ? (struct timer *)(frame->call_site & ~INLINE_MARKS) : NULL;
}

/* The `site` for iflame_function_add, of a function that may be in no trace yet or only in the parent's. */
static inline uintptr_t iflame_frame_site(const struct frame *frame)
{
    const struct timer *timer = iflame_frame_timer(frame);
    if (timer)
        return (uintptr_t)pass_target(&iflame_timer_frame(timer)->function);
    const struct function *function = !iflame_frame_is_inline(frame) ? NULL
                                      : frame->node->details         ? frame->node->details->function
                                                                     : frame->function;
    return function ? (uintptr_t)function->definition : 0;
}

#endif
