/* Keeps the shadow stack true when calls end without their exit hooks. Safe in a signal handler.
 *
 * Code from the pass checks its position wherever a jump or an exception can land. For called hooks there
 * is no one rule:
 *
 *     setjmp, longjmp          the depth is kept in the padding of the jmp_buf, and restored
 *     an exception             the personality routine is wrapped, and pops what lies below each landing pad
 *     swapcontext and its kin  the ucontext_t is tagged with its shadow stack
 *     anything else            an entry pops the frames whose frame pointers show them to be dead, and an
 *                              exit pops to the nearest call of its function
 *
 * Stack pointers cannot stand in for frame pointers here: gcc delays popping arguments, so a live inlined
 * call can look dead. */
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

/* Whether the machine stack shows that the function with this stack mark runs within the frame's call or
 * zone, and is not the function that the frame belongs to. A call of the pass that has not moved is only
 * known to be around functions that are lower than the settling which found it. */
bool iflame_frame_is_around(const struct frame *frame, uintptr_t stack_mark);

/* Whether a loose frame was pushed outside the function with this stack mark, as by a trap that a signal has
 * interrupted. */
bool iflame_frame_was_settled_outside(const struct frame *frame, uintptr_t stack_mark);

/* A call that has moved to another block keeps its frame to its end. On a shared path, only the machine stack
 * tells whether a jump has left it. Ends those calls, while the function with this stack mark is running.
 * Unless that has just been jumped to, it may have begun a zone above them, and they then stay. */
void iflame_jumps_end_moved_calls(struct thread *thread, uintptr_t stack_mark, bool by_jump);

/* A function of the pass takes a zone for its own if a callee has begun it and returned, which leaves the
 * position settled. So does a callee that moves or is jumped to. Then the zone at `caller`, or under the
 * loose frames there, must be left to the outer call that it belongs to. */
void iflame_jumps_note_old_zone(const struct thread *thread, struct frame *caller);

/* For a timer that has just counted an exit in the function with this stack mark. If a moved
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
