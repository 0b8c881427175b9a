/* Keeps the program's signal handlers off the sampler's stack.
 *
 * That is the only alternate stack that the kernel knows; see state/signal_room.h. So for a handler that asks
 * for one, the kernel is given a *relay*. It moves the signal's frame to where a plain build has it, and
 * jumps to the handler. No other signal may come until then, so the relay also sets the handler's mask.
 *
 * A handler with SA_RESETHAND gets a relay too, so that the runtime hears when the default action is back. */
#ifndef IFLAME_RELAY_H
#define IFLAME_RELAY_H

/* Each relay stands for one handler for good, so the program may hand it around like the handler itself. */
#define RELAY_COUNT 64
#define RELAY_SIZE 16

#ifndef __ASSEMBLER__

#include "runtime/system/actions.h"
#include "runtime/system/arch.h"

/* What a relay takes the place of, beside the handler. */
struct relayed {
    uint64_t mask;
    unsigned long flags;
};

/* These three are safe in a signal handler. This one changes an action that the program is about to set, if
 * that needs a relay. It returns what to restore the previous action with. */
struct relayed iflame_relay_insert(int number, struct kernel_action *action);

/* Gives an action that the kernel has told of the form in which the program has set it. */
void iflame_relay_restore(struct kernel_action *action, struct relayed relayed);

/* It returns anything but a relay as it is. */
sighandler_t iflame_relay_target(sighandler_t relay);

/* For a relay, with the stack pointer that it began with and its third argument. The first returns how far it
 * has moved the frame, and the second then gets both as they are after that. */
HIDDEN uintptr_t iflame_relay_move_frame(uintptr_t frame, const ucontext_t *context);
HIDDEN void iflame_relay_finish(uintptr_t frame, const ucontext_t *context, int number);

#endif
#endif
