/* A thread's memory for the sampler's handler, with the alternate signal stack that the kernel knows.
 *
 * The program may free its own alternate stack without a word, so the kernel is not left with that one. It is
 * *hidden* here, and sample/relay.h takes the program's handlers to it. When a handler returns, the kernel
 * goes back to the stack that it had before. The hidden one must follow, so the size that the kernel is given
 * tells which of the latest few is meant. */
#ifndef IFLAME_STATE_SIGNAL_ROOM_H
#define IFLAME_STATE_SIGNAL_ROOM_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { LONGEST_CHAIN = 1000, HIDDEN_STACKS = 8 };

#ifndef SS_AUTODISARM
#define SS_AUTODISARM INT32_MIN
#endif

/* It is never unmapped, since the program may remember it. */
struct signal_room {
    stack_t stack;
    stack_t hidden[HIDDEN_STACKS]; /* the first stands for none */
    unsigned latest;
    struct unwinder *unwinder; /* these two only if unwinding is on */
    uintptr_t chain[];
};

/* Valgrind leaves a disabled stack its size. */
static inline bool iflame_stack_is_none(const stack_t *stack)
{
    return stack->ss_size == 0 || stack->ss_flags & SS_DISABLE;
}

static inline bool iflame_stack_holds(const stack_t *stack, uintptr_t address)
{
    return address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

/* The calling thread's, or NULL. */
struct signal_room *iflame_signal_room(void);

/* What to give the kernel in place of the program's stack. With signals blocked. */
stack_t iflame_signal_room_hide(struct signal_room *room, const stack_t *stack);

/* The opposite. NULL if what the kernel has is not the room's stack, or there is no room. */
const stack_t *iflame_signal_room_reveal(const struct signal_room *room, const stack_t *in_kernel);

/* The bottom of an alternate signal stack if the caller is running on it, and 0 otherwise. */
uintptr_t iflame_signal_stack_in_use(void);

#endif
