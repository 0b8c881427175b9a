/* Keeps the sampler's signal off the program's stacks, which may have no room for it. */
#ifndef IFLAME_SIGNAL_STACK_H
#define IFLAME_SIGNAL_STACK_H

#include "runtime/state/sampler.h"

#include <signal.h>

enum { LONGEST_CHAIN = 1000 };

/* A thread's memory for its handler. It is never unmapped, since the program may remember it. */
struct signal_room {
    stack_t stack;
    struct unwinder *unwinder; /* if unwinding is on */
    uintptr_t chain[LONGEST_CHAIN];
};

/* Gives the calling thread an alternate signal stack unless it has one. Returns false if the signal would
 * not be safe on the one that it has. With signals blocked. */
bool iflame_signal_stack_ready(struct sampler *sampler);

HIDDEN void iflame_call_on_stack(void *argument, void (*function)(void *), char *stack_top);

/* For the handler: calls `function` on the room's stack, wherever the signal arrived. */
void iflame_run_in_room(const struct signal_room *room, ucontext_t *context, void (*function)(void *),
                        void *argument);

#endif
