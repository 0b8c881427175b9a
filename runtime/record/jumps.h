/* Keeps the shadow stack true when calls end without their exit hooks. Safe in a signal handler. */
#ifndef IFLAME_JUMPS_H
#define IFLAME_JUMPS_H

#include "runtime/state/thread.h"

/* A mark for the calls that are open now. Restoring it ends all that were entered since, and does
 * nothing if it is not a mark of the stack in use. */
uint32_t iflame_jumps_mark(void);
void iflame_jumps_restore(uint32_t mark);

/* Before setjmp and longjmp, in any spelling, with their first argument. */
void iflame_jumps_before_setjmp(void *buffer);
void iflame_jumps_before_longjmp(const void *buffer);

/* A call that has moved to another block keeps its frame to its end. On a shared path, only the machine stack
 * tells whether a jump has left it. Ends those calls, for a jump to the function with this stack mark. */
void iflame_jumps_end_moved_calls(struct thread *thread, uintptr_t stack_mark);

/* For a reentrant timer that has just counted an exit in the function with this stack mark. If a moved
 * frame holds that call, the later ones that still look open are counted as left by a jump. */
void iflame_jumps_note_exit(struct timer *timer, uintptr_t stack_mark);

/* An exception is about to run a landing pad in the machine frame with this stack pointer. `catcher`
 * is that of the frame that will catch it, or UINTPTR_MAX if it ends the thread. */
void iflame_jumps_exception_landing(uintptr_t stack_pointer, uintptr_t catcher);

/* The backstop for jumps that no library call announces. Ends the calls that cannot be open any
 * more, given that one is being entered with this frame pointer. Returns the `base` for its frame. */
uintptr_t iflame_jumps_repair(struct thread *thread, uintptr_t base, uintptr_t call_site);

/* The same for a function that a pass has counted, by the stack pointer that it was called with. Returns
 * whether any call has ended. */
bool iflame_jumps_repair_inline(struct thread *thread, uintptr_t frame_address);

/* Whether an address on the machine stack is not on the stack that the thread has switched to. */
bool iflame_is_between_fibers(const struct thread *thread, uintptr_t base);

#endif
