/* Gives each makecontext coroutine and each declared fiber a shadow stack of its own.
 *
 * All switches are handled before they happen, so nothing of the runtime's stays on a fiber's
 * machine stack while it is away. Safe in a signal handler. */
#ifndef IFLAME_FIBERS_H
#define IFLAME_FIBERS_H

#include "runtime/state/thread.h"

#include <ucontext.h>

/* The functions behind iflame.h. A fiber of NULL is the thread's own stack. */
struct fiber *iflame_fibers_create(void *stack, size_t size);
void iflame_fibers_switch(struct fiber *fiber);
void iflame_fibers_destroy(struct fiber *fiber);

/* By the program or for a coroutine, on any thread. */
bool iflame_fibers_were_made(void);

/* Before libc's functions of these names. */
void iflame_fibers_before_getcontext(ucontext_t *context);
void iflame_fibers_before_makecontext(ucontext_t *context);
void iflame_fibers_before_setcontext(const ucontext_t *context);
void iflame_fibers_before_swapcontext(ucontext_t *from, const ucontext_t *to);

/* For a hook on a thread that is in a fiber, with an address on the machine stack. A coroutine that
 * returns goes on to its uc_link without any call that could be intercepted; this notices it. */
void iflame_fiber_note_call(struct thread *thread, uintptr_t position);
/* The same for a trap on any thread. Returns false if it has announced a switch and not made it yet. */
bool iflame_fiber_note_arrival(struct thread *thread, uintptr_t position);
/* The same for an exit hook that has found no open call on the fiber. */
void iflame_fiber_note_return(struct thread *thread);
/* The same for any thread, before it saves or restores its place. */
void iflame_fibers_catch_up(void);

void iflame_fiber_go_home(struct thread *thread);

/* Whether the thread's coroutine has no open call, so that the thread may be on another stack by now. */
bool iflame_fiber_may_have_returned(const struct thread *thread);

#endif
