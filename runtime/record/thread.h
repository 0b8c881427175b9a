/* Each thread's state, from its first hook to its end. */
#ifndef IFLAME_THREAD_H
#define IFLAME_THREAD_H

#include "runtime/record/stack.h"
#include "runtime/sample/state.h"
#include "runtime/system/kernel.h"

struct fiber;

struct thread {
    struct tree *tree;
    struct trace_thread *record; /* the tree's */
    struct stack *stack;         /* the one in use: `own`, or the fiber's */
    struct fiber *fiber;
    struct stack own;
    uintptr_t left_low, left_high; /* the machine stack of the fiber that it left last */
    uint64_t random;
    struct sampler sampler;
    uint32_t tid;
    struct thread *next; /* among those that are ending or free */
    struct thread *next_of_all;
};

struct local {
    /* The top of the shadow stack in use, or a parked frame, which sends both hooks down the slow
     * path. It is volatile so that it is never read before the gate: there may be no TLS yet. */
    struct frame *volatile top;
    /* The hooks leave their fast path when this word is no longer `seen`; see sample/sampler.h. */
    const volatile uint64_t *volatile watched;
    volatile uint64_t seen;
    struct thread *thread;
    uint32_t pauses; /* how many have begun and not ended */
    uint64_t pause_start;
    uint32_t muted;        /* inside libc on the runtime's behalf: calls are not the program's */
    uint32_t vfork_parent; /* the pid that called vfork, until that process runs again */
    bool exec_attempted;
    /* These tell the sampler's signal that it has fallen in the profiler's time. */
    volatile bool leaving_pause, reading_clock;
};

/* Neither model calls __tls_get_addr, which may allocate. */
#ifdef IFLAME_IN_EXECUTABLE
#define IFLAME_TLS_MODEL "local-exec"
#else
#define IFLAME_TLS_MODEL "initial-exec"
#endif

extern HIDDEN _Thread_local struct local iflame_local __attribute__((tls_model(IFLAME_TLS_MODEL)));

extern HIDDEN const uint64_t iflame_unchanging_word;

/* The salt of every thread's own stack. */
#define OWN_STACK_SALT 0xA5C3961EU

void iflame_threads_start(void);
/* For a forked child, with the process lock. */
void iflame_threads_restart(void);

/* The calling thread, ready to record; NULL if its calls are not to be recorded, or cannot be.
 * `first_function` is the one being entered, or 0. Safe in a hook. */
struct thread *iflame_thread_ready(uintptr_t first_function);
/* The same, but NULL for a thread that has made no call yet. */
struct thread *iflame_thread_if_started(void);
/* The calling thread as it is, parked or not, if it has a tree in this process's trace. */
struct thread *iflame_thread_recording(void);

/* The calling thread's innermost open call, or the root, even while it is parked. */
struct frame *iflame_thread_top(const struct thread *thread);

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
/* For a caller that must mend the shadow stack first, and then calls iflame_sampler_collect. */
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
