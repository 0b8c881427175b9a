/* Each thread's state, from its first hook to its end. */
#ifndef IFLAME_THREAD_H
#define IFLAME_THREAD_H

#include "runtime/annotate/labels.h"
#include "runtime/annotate/zones.h"
#include "runtime/record/stack.h"
#include "runtime/sample/state.h"
#include "runtime/system/kernel.h"
#include "runtime/system/lock.h"

struct fiber;
struct pass_slot;
struct routes;

/* See windows.c. */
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

enum { FEW_GUESSES = 32 };

/* See guesses.h. */
struct guesses {
    struct node **many; /* or NULL */
    struct node *few[FEW_GUESSES];
};

struct thread {
    struct tree *tree;
    struct trace_thread *record; /* the tree's */
    struct stack *stack;         /* the one in use: `own`, or the fiber's */
    struct fiber *fiber;
    struct stack own;
    uintptr_t left_low, left_high; /* the machine stack of the fiber that it left last */
    bool switch_announced;         /* by iflame_fiber_switch, and not yet seen to happen */
    bool is_cleaning_up;           /* an exception is about to land in a function that will not catch it */
    uint64_t random;
    uint64_t paid_until; /* see is_thrifty in timing.c */
    bool suspended;
    struct sampler sampler;
    struct window window;
    struct instant held; /* see iflame_clocks_hold */
    struct thread_labels labels;
    struct refused_zones refused_zones;
    struct zone_run zone_run;
    struct guesses guesses;
    uint32_t tid;
    struct thread *next; /* among those that are ending or free */
    struct thread *next_of_all;
};

struct local {
    /* The top of the shadow stack in use, or a parked frame, which sends both hooks down the slow
     * path. It is volatile so that it is never read before the gate: there may be no TLS yet. */
    struct frame *volatile top;
    /* The hooks leave their fast path when the sum of this word and the gate is not the one expected:
     * the first for recording, and the second for a suspended thread. The other is 0. */
    const volatile uint64_t *volatile watched;
    volatile uint64_t expected, expected_suspended;
    struct node **guesses;
    uint32_t guess_mask; /* for an offset in bytes */
    int32_t misses_left;
    const struct routes *routes;
    /* While the sampler's handler runs: the position, and the top frame if it was pinned. */
    struct pass_slot *interrupted;
    const struct frame *interrupted_top;
    bool
        only_looks; /* it leaves the frames that it pushes loose, since each that it held would cost a trap */
    uint64_t seen_word, gate; /* the parts of that sum */
    struct thread *thread;
    uint16_t generation; /* as in its tree's nodes, and so 0 unless the process was forked */
    uint32_t pauses;     /* how many have begun and not ended */
    uint64_t pause_start;
    uint32_t muted;             /* inside libc on the runtime's behalf: calls are not the program's */
    uint32_t vfork_parent;      /* the pid that called vfork, until that process runs again */
    bool expects_end;           /* it has finished the trace for a call that should not have returned */
    bool in_allocator;          /* see heap/calls.h */
    void (*next_setname)(void); /* where an intercepted pthread_setname_np goes on */
    /* These tell the sampler's signal that it has fallen in the profiler's time. */
    volatile bool leaving_pause, reading_clock;
};

extern HIDDEN _Thread_local struct local iflame_local __attribute__((tls_model(IFLAME_TLS_MODEL)));

/* Whether the calling thread's hooks have been sent down the slow path. Needs an open gate. */
static inline bool iflame_hooks_have_news(void)
{
    return iflame_gate() + *iflame_local.watched != (iflame_local.expected | iflame_local.expected_suspended);
}

/* Lets them through while the watched word has this value. */
void iflame_hooks_expect(uint64_t word);
/* NULL is a word that never changes. */
void iflame_hooks_watch(const volatile uint64_t *word);

/* The salt of every thread's own stack. */
#define OWN_STACK_SALT 0xA5C3961EU

void iflame_threads_start(void);
/* For a forked child, with the process lock. */
void iflame_threads_restart(void);

/* Whether the calling thread is ready to record as it is. */
bool iflame_thread_has_no_news(void);

/* The calling thread, settled and ready to record; NULL if its calls are not to be recorded, or cannot be.
 * `first_function` is the one being entered, or 0. Safe in a hook. */
struct thread *iflame_thread_ready(uintptr_t first_function);
/* The same, but NULL for a thread that has made no call yet. */
struct thread *iflame_thread_if_started(void);
/* The calling thread as it is, parked or not, if it has a tree in this process's trace. */
struct thread *iflame_thread_recording(void);

/* The calling thread's innermost open call, or the root, even while it is parked. */
struct frame *iflame_thread_top(const struct thread *thread);

/* Whether the caller is a vfork child, which borrows its parent's memory. */
bool iflame_in_vfork_child(void);

/* Sends the thread's next hook through iflame_thread_ready. */
void iflame_thread_park(void);

/* Around calls into libc, which may call the program's own malloc. Block signals first. */
void iflame_thread_mute(void);
void iflame_thread_unmute(void);

/* Bookkeeping that is too long to leave open to signal handlers. Its time goes to no function:
 * the thread's clock stands still meanwhile, and the sampler looks away. Pauses nest. */
struct pause {
    struct signal_set mask;
};

void iflame_pause_begin(struct pause *pause);
/* For a caller that must mend the shadow stack first, and then calls iflame_window_update. */
void iflame_pause_begin_uncollected(struct pause *pause);
void iflame_pause_end(const struct pause *pause);
/* The same for a handler that has all signals blocked. */
void iflame_pause_begin_in_handler(void);
void iflame_pause_end_in_handler(void);
/* Sets what blocking and unblocking signals costs, which a pause cannot measure itself. */
void iflame_pause_set_cost(uint64_t ticks);

void iflame_thread_refresh_name(struct thread *thread);
/* Notes the names and clocks of those that are still running. With the process lock. */
void iflame_threads_finish(void);

#endif
