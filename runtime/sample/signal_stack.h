/* Keeps the sampler's signal off the program's stacks, which may have no room for it or be gone. */
#ifndef IFLAME_SIGNAL_STACK_H
#define IFLAME_SIGNAL_STACK_H

#include "runtime/state/sampler.h"
#include "runtime/state/signal_room.h"

/* Whether the program's calls of sigaction come through relay.h. Set before the process begins. */
extern HIDDEN bool iflame_relays_are_given;

/* Gives the calling thread the room's alternate stack, unless it has one that was set past the runtime.
 * Returns false if the signal would not be safe on that one, or there is no memory to spare for a room.
 * With signals blocked, and without the process lock. */
bool iflame_signal_stack_ready(struct sampler *sampler);

/* Makes the program's call of sigaltstack as if the kernel had the hidden stack. Returns 0 or a negated
 * errno. With signals blocked. */
long iflame_signal_stack_change(const stack_t *stack, stack_t *previous);

HIDDEN void iflame_call_on_stack(void *argument, void (*function)(void *), char *stack_top);

/* For the handler: calls `function` on the room's stack, wherever the signal arrived. */
void iflame_run_in_room(struct signal_room *room, ucontext_t *context, void (*function)(void *),
                        void *argument);

#endif
