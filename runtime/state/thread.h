/* Each thread's state, from its first call to its end. Everything here is safe in a hook. */
#ifndef IFLAME_STATE_THREAD_H
#define IFLAME_STATE_THREAD_H

#include "runtime/state/label_sets.h"
#include "runtime/state/position.h"
#include "runtime/state/sampler.h"
#include "runtime/state/tree.h"
#include "runtime/state/upcalls.h"
#include "runtime/system/lock.h"

#include <signal.h>

struct construct;
struct fiber;

/* See process/windows.c. */
struct window {
    bool process_was_off;
    uint64_t suspended_since, stopped_at; /* by the trace's clock, and by its own */
    /* While the sampler collects: */
    uint64_t off_ns;         /* how long recording was off since the thread's last timestamp */
    struct waits held_waits; /* what it has found of a suspended thread */
    /* With IFLAME_THREADS: */
    char name[TRACE_THREAD_NAME_SIZE];
    uint32_t names_seen;
    uint64_t name_checked;
};

/* One reading, by the trace's clock and by the thread's. */
struct instant {
    uint64_t ticks, own;
};

struct thread_labels {
    struct label_list wanted;
    struct label_set *set; /* what stands for them, or NULL for none */
    volatile bool changing;
};

/* The zones that a thread was too deep for, all begun with `under` as its top frame. */
struct refused_zones {
    const struct frame *under;
    uint64_t count;
};

/* The zone that was begun last, and the frame below it and all the zones in a row with it. A loop that ends
 * no zone makes a long row. */
struct zone_run {
    struct frame *top, *under;
};

struct thread {
    bool suspended;
    struct tree *tree;
    struct trace_thread *record; /* the tree's */
    struct stack *stack;         /* the one in use: `own`, or the fiber's */
    struct fiber *fiber;
    struct stack own;
    uintptr_t left_low, left_high;   /* the machine stack of the fiber that it left last */
    bool switch_announced;           /* by iflame_fiber_switch, and not yet seen to happen */
    struct fiber *announcer;         /* the fiber that it was announced on */
    bool has_stack_marks;            /* it has ever had a zone or a call that has moved */
    uintptr_t cleanup_stack_pointer; /* of a function that an exception is about to land in and leave, or 0 */
    uint64_t random;
    uint64_t paid_until; /* for these two, see is_thrifty in record/timing.c */
    uint32_t unpaid_frames;
    struct sampler sampler;
    struct window window;
    struct instant held; /* see iflame_clocks_hold */
    struct thread_labels labels;
    struct refused_zones refused_zones;
    struct zone_run zone_run;
    uint32_t tid;
    struct thread *next; /* among those that are ending or free */
    struct thread *next_of_all;
};

/* Returns `frame`, or a lower one if only zones are left out thereby. */
static inline struct frame *iflame_skip_zones(const struct thread *thread, struct frame *frame)
{
    struct frame *under = thread->zone_run.under;
    SIGNAL_FENCE();
    return frame == thread->zone_run.top && iflame_frame_is_held_zone(frame) ? under : frame;
}

/* The open frame below this one, or a lower one if this is a zone and only zones are left out thereby. */
static inline struct frame *iflame_frame_below_zones(const struct thread *thread, struct frame *frame)
{
    struct frame *under = iflame_skip_zones(thread, frame);
    return under == frame ? iflame_open_frame(frame - 1) : under;
}

struct local {
    /* The top of the shadow stack in use, or a parked frame, which sends both hooks down their
     * general paths. It is volatile so that it is never read before the gate: there may be no TLS yet. */
    struct frame *volatile top;
    struct thread *thread;
    /* While the sampler's handler runs: the position, and the top frame if it was pinned. */
    struct pass_slot *interrupted;
    const struct frame *interrupted_top;
    /* While the sampler collects: the slot of the call that the thread is in or has just come back from. */
    const struct pass_slot *calling;
    const struct pass_slot *settled_from; /* the position before it was settled; NULL once it is back */
    uint32_t watched_returns;             /* see record/gaps.h */
    bool
        only_looks; /* it leaves the frames that it pushes loose, since each that it held would cost a trap */
    uint16_t generation;        /* as in its tree's nodes, and so 0 unless the process was forked */
    uint32_t bookkeeping_depth; /* how many have begun and not ended */
    uint64_t bookkeeping_start;
    uintptr_t origin;                /* see link/threads.c; 0 if its start was not seen */
    const struct construct *creator; /* that started the thread, or NULL */
    uint32_t muted;                  /* inside libc on the runtime's behalf: calls are not the program's */
    uint32_t vfork_parent;           /* the pid that called vfork, until that process runs again */
    bool expects_end;                /* it has finished the trace for a call that should not have returned */
    bool in_allocator;               /* see heap/calls.h */
    void (*next_call)(void); /* where an intercepted call goes on, if the runtime has taken its place */
    stack_t signal_stack;    /* the alternate one that the program has last set through the runtime */
    /* These tell the sampler's signal that it has fallen in the profiler's time. */
    volatile bool leaving_bookkeeping, reading_clock;
};

extern HIDDEN _Thread_local struct local iflame_local __attribute__((tls_model(IFLAME_TLS_MODEL)));

/* A thread has *news* when the gate, or the word that it watches, is not as it last saw it. Hooks and traps
 * then leave their short paths. struct pass_thread holds both values, since code from the pass compares them
 * too. */
static inline bool iflame_watched_word_has_changed(void)
{
    return *PASS_SYMBOL(thread).watched != PASS_SYMBOL(thread).seen;
}

static inline void iflame_note_watched_word(uint64_t word)
{
    PASS_SYMBOL(thread).seen = word;
    PASS_SYMBOL(thread).expected = word - (iflame_local.watched_returns > 0);
}

static inline void iflame_note_gate(uint64_t gate)
{
    PASS_SYMBOL(thread).seen_gate = gate;
    PASS_SYMBOL(thread).gate = &iflame_fork_page.gate;
}

/* NULL is a word that never changes. */
void iflame_watch(const volatile uint64_t *word);

/* The salt of every thread's own stack. */
#define OWN_STACK_SALT 0xA5C3961EU

/* The calling thread's innermost open call, or the root, even while it is parked. */
struct frame *iflame_thread_top(const struct thread *thread);

/* Whether the caller is a vfork child, which borrows its parent's memory. */
bool iflame_in_vfork_child(void);

/* Sends the thread's next hook through iflame_thread_ready. */
void iflame_thread_park(void);

/* Around calls into libc, which may call the program's own malloc. Block signals first. */
void iflame_thread_mute(void);
void iflame_thread_unmute(void);

/* A thread is *parked* while its top is this frame. */
extern HIDDEN struct frame iflame_parked[2];

static inline bool iflame_thread_is_parked(void)
{
    return iflame_local.top == iflame_parked;
}

/* Whether the calling thread is ready to record as it is. */
static inline bool iflame_thread_has_no_news(void)
{
    uint64_t gate = iflame_gate();
    return gate && gate == PASS_SYMBOL(thread).seen_gate && !iflame_thread_is_parked() &&
           !iflame_watched_word_has_changed();
}

/* The calling thread's innermost open call, or the root, while it is not parked. */
static inline struct frame *iflame_top_frame(void)
{
    return iflame_open_frame(iflame_local.top);
}

/* The position, or the slot that it was before the runtime settled it within that slot's call, as it does
 * when a library calls setjmp or dlclose. */
const struct pass_slot *iflame_position_in_call(const struct thread *thread,
                                                const struct pass_slot *position);

/* The calling thread as it is, parked or not, if it has a tree in this process's trace. */
struct thread *iflame_thread_recording(void);

/* Whether a forked child has this node from its parent's trace; see process/inherited.h. */
static inline bool iflame_node_is_inherited(const struct node *node)
{
    return UNLIKELY(iflame_local.generation) && node->details &&
           node->details->generation != iflame_local.generation;
}

/* Gives the innermost open call a node of this process's, as the start of bookkeeping does. Safe in a hook.
 */
static inline void iflame_inherited_replace(const struct frame *top)
{
    if (!iflame_node_is_inherited(top->node))
        return;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_bookkeeping_end(&work);
}

/* Whether what the block counts now would be counted in the right place. */
static inline bool iflame_block_is_current(const struct thread *thread, const struct block_state *state)
{
    return state->tree == thread->tree && !state->is_retired &&
           (state->key.kind == BLOCK_UNRECORDED) == thread->suspended &&
           (state->key.kind != BLOCK_RECORDED || state->root == iflame_stack_root(thread->stack)->node);
}

#endif
