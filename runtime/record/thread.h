/* Each thread's state, from its first hook to its end. */
#ifndef IFLAME_THREAD_H
#define IFLAME_THREAD_H

#include "runtime/record/stack.h"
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
    uint32_t tid;
    struct thread *next; /* among those that are ending or free */
    struct thread *next_of_all;
};

struct local {
    /* The top of the shadow stack in use, or a parked frame, which sends both hooks down the slow
     * path. It is volatile so that it is never read before the gate: there may be no TLS yet. */
    struct frame *volatile top;
    struct thread *thread;
    uint32_t pauses; /* how many have begun and not ended */
    uint64_t pause_start;
    uint32_t muted;        /* inside libc on the runtime's behalf: calls are not the program's */
    uint32_t vfork_parent; /* the pid that called vfork, until that process runs again */
    bool exec_attempted;
};

/* Neither model calls __tls_get_addr, which may allocate. */
#ifdef IFLAME_IN_EXECUTABLE
#define IFLAME_TLS_MODEL "local-exec"
#else
#define IFLAME_TLS_MODEL "initial-exec"
#endif

extern HIDDEN _Thread_local struct local iflame_local __attribute__((tls_model(IFLAME_TLS_MODEL)));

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

/* Sends the thread's next hook through iflame_thread_ready. */
void iflame_thread_park(void);

/* Around calls into libc, which may call the program's own malloc. Block signals first. */
void iflame_thread_mute(void);
void iflame_thread_unmute(void);

/* Bookkeeping that is too long to leave open to signal handlers. Its time goes to no function:
 * the thread's clock stands still meanwhile. Pauses nest. */
struct pause {
    struct signal_set mask;
};

void iflame_pause_begin(struct pause *pause);
void iflame_pause_end(const struct pause *pause);
/* Sets what blocking and unblocking signals costs, which a pause cannot measure itself. */
void iflame_pause_set_cost(uint64_t ticks);

void iflame_thread_refresh_name(struct thread *thread);
/* With the process lock. */
void iflame_threads_refresh_names(void);

#endif
