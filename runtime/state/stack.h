/* The shadow stack: the calls that are open on a thread or fiber.
 *
 * A signal handler can run between any two instructions of a hook and call hooks itself. So a push
 * first moves the top, then fills the frame, and sets its `base` last; a pop clears `base` and then
 * moves the top. A frame whose `base` is FRAME_FREE is one that is being pushed or popped: handlers
 * pass over it and push above it. A node's counters are only changed while its frame is the top,
 * where a handler can reach that node only through a fold or another fiber; record/calls.h deals with that.
 *
 * The stack is a chain of segments that never move. The first slot of each is never pushed: it is
 * the root, or a free frame that leads to the segment below. The last one is marked FRAME_END. */
#ifndef IFLAME_STATE_STACK_H
#define IFLAME_STATE_STACK_H

#include "runtime/state/node.h"
#include "runtime/state/texts.h"
#include "runtime/trace/functions.h"

/* Values of `base` that are not frame pointers. The entry hook leaves its short path under these. */
enum { FRAME_FREE, FRAME_END, FRAME_FIBER_ROOT };

/* Values of `address` that are no function's. A link is the first slot of every segment but the lowest. */
enum { LINK_ADDRESS = 2, ROOT_ADDRESS };

/* Segments end at multiples of this. */
enum { SEGMENT_UNIT = 4096 };

enum frame_kind {
    FRAME_COUNTED,
    FRAME_TIMED,
    FRAME_FOLDED,          /* its node is an ancestor's */
    FRAME_TRUNCATED,       /* it has no node */
    FRAME_FIRST_TRUNCATED, /* and its caller has one, which is charged with its time if there are no samples
                            */
    FRAME_UNRECORDED,      /* it has no node yet, and is in no count */
};

/* A frame for a call that a block counts has these added to its timer's address, for a `call_site`. See
 * record/holding.h. */
#define INLINE_FRAME ((uintptr_t)1 << (8 * sizeof(uintptr_t) - 2))
#define INLINE_LOOSE ((uintptr_t)1)
#define INLINE_MOVED ((uintptr_t)2)  /* its function has had another block */
#define INLINE_PINNED ((uintptr_t)4) /* it is loose, but a signal handler must not drop it */
#define INLINE_MARKS (INLINE_FRAME | INLINE_LOOSE | INLINE_MOVED | INLINE_PINNED)

/* Added to a frame's `settled_from` if that call may have been a jump. */
#define SETTLED_FROM_JUMP UINT32_C(2)

struct frame {
    _Alignas(CACHE_LINE) struct node *node;
    uintptr_t address; /* of its function or zone */
    uintptr_t base;    /* the frame pointer of its machine frame, which inlined calls share */
    uintptr_t call_site;
    uint8_t kind;     /* enum frame_kind */
    bool unwinding;   /* an exception is on its way through */
    uint16_t skipped; /* FRAME_TIMED: the untimed calls before it that it stands for */
    union {
        uint32_t ordinal; /* FRAME_TIMED: the low half of its number among its path's calls, or 0 */
        uint32_t outer_inline_calls; /* else, if it holds a call: how many more its timer had open */
        uint32_t settled_from; /* if it is loose: the low half of the slot that it was calling from, or 0 */
    };
    union {
        uint64_t elapsed;             /* FRAME_TIMED: its earlier stretches */
        uint64_t since;               /* FRAME_FIRST_TRUNCATED: when its clock started, or 0 */
        struct frame *last_with_path; /* FRAME_TRUNCATED: the nearest below it that is of another kind */
        struct {
            uint32_t outer_calls; /* FRAME_FOLDED: how many were open on its node before it */
            bool is_counted;      /* FRAME_FOLDED: false while its entry or its end is being counted */
        };
    };
    union {
        uint64_t started;          /* FRAME_TIMED: when it began, by the trace's clock */
        struct frame *anchor;      /* FRAME_FOLDED: the frame of the ancestor */
        struct function *function; /* the truncated kinds */
        struct frame *link;        /* a segment's first slot: the slot below; its last: the next first */
    };
    /* INLINE_MOVED: its function's stack pointer, or its frame pointer if the stack pointer varies. So it is
     * the same all through one call, and lower in any call within that. A zone has the stack pointer that it
     * was begun with, until a function of the pass takes it as its own and gives it its mark. Any other frame
     * of the pass has that of the settling which pushed it. */
    uintptr_t stack_mark;
};

struct segment {
    struct segment *next;
    uint32_t first_depth, size;
    struct frame slots[];
};

struct tree;

struct stack {
    struct segment *first;
    struct frame *top; /* while it is not in iflame_top */
    struct tree *tree; /* that its frames' nodes are in */
    uint32_t salt;     /* tells its saved depths from other stacks' */
    /* A fiber's machine stack; both 0 for a thread's own. */
    uintptr_t low, high;
    uint64_t moved_at; /* the tick at which it last came from another thread, or 0 */
};

static inline struct frame *iflame_stack_root(const struct stack *stack)
{
    return stack->first->slots;
}

static inline bool iflame_frame_is_root(const struct frame *frame)
{
    return frame->address == ROOT_ADDRESS;
}

static inline bool iflame_frame_is_inline(const struct frame *frame)
{
    return ARCH_HAS_PASS && frame->call_site & INLINE_FRAME;
}

static inline bool iflame_frame_is_loose(const struct frame *frame)
{
    return iflame_frame_is_inline(frame) && frame->call_site & INLINE_LOOSE;
}

static inline bool iflame_frame_has_moved(const struct frame *frame)
{
    return iflame_frame_is_inline(frame) && frame->call_site & INLINE_MOVED;
}

/* Whether it is a frame of the pass whose own place on the machine stack is not known. */
static inline bool iflame_frame_is_unmarked(const struct frame *frame)
{
    return iflame_frame_is_inline(frame) && !(frame->call_site & INLINE_MOVED);
}

/* Whether it may stand for many calls, since its path is truncated or in a folded recursion. */
static inline bool iflame_frame_shares_path(const struct frame *frame)
{
    const struct details *details = frame->node->details;
    return !details || details->is_passed_over || frame->kind == FRAME_FOLDED;
}

/* After the fields that go with that kind, for the sake of signal handlers. */
static inline void iflame_frame_set_kind(struct frame *frame, enum frame_kind kind)
{
    SIGNAL_FENCE();
    frame->kind = (uint8_t)kind;
}

static inline struct frame *iflame_slot_below(struct frame *slot)
{
    return slot->address == LINK_ADDRESS ? slot->link : slot - 1;
}

/* The open call at or below a slot, or the root. */
static inline struct frame *iflame_open_frame(struct frame *slot)
{
    while (slot->base == FRAME_FREE)
        slot = iflame_slot_below(slot);
    return slot;
}

/* The open frame at or below this one that is not loose. */
static inline struct frame *iflame_below_loose_frames(struct frame *frame)
{
    while (iflame_frame_is_loose(frame))
        frame = iflame_open_frame(frame - 1);
    return frame;
}

/* The frame that stands for an open one on the current path: a folded call's is its ancestor's. */
static inline struct frame *iflame_frame_on_path(struct frame *frame)
{
    return frame->kind == FRAME_FOLDED ? frame->anchor : frame;
}

static inline bool iflame_slot_may_be_end(const struct frame *slot)
{
    return (uintptr_t)(slot + 1) % SEGMENT_UNIT == 0;
}

/* The slot above one; NULL if that needs iflame_stack_extend. */
static inline struct frame *iflame_slot_above(struct frame *slot)
{
    /* A function without a frame pointer can leave any value in `base`. */
    if (!iflame_slot_may_be_end(slot + 1) || slot[1].base != FRAME_END)
        return slot + 1;
    return slot[1].link ? slot[1].link + 1 : NULL;
}

/* These two need signals blocked and the process lock, and return false if memory has run out. */
bool iflame_stack_init(struct stack *stack);
bool iflame_stack_extend(struct stack *stack);

/* Counts slots, not calls. */
uint32_t iflame_stack_depth(const struct stack *stack, const struct frame *slot);

/* As iflame_function_add, for the address of a function or of a zone. */
static inline struct function *iflame_function_or_zone_add(uintptr_t address, uintptr_t site)
{
    const char *zone = iflame_zone_name(address);
    return zone ? iflame_function_add_zone(address, zone) : iflame_function_add(address, site);
}

static inline bool iflame_frame_is_zone(const struct frame *frame)
{
    return iflame_is_zone(frame->address);
}

static inline bool iflame_frame_is_held_zone(const struct frame *frame)
{
    return iflame_frame_is_zone(frame) && !iflame_frame_is_loose(frame);
}

#endif
