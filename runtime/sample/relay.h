/* Keeps the program's signal handlers off the sampler's stack.
 *
 * A handler that asks for an alternate stack would run there if the program has set none. It might then
 * switch to another coroutine, and the next sample would write over it. So the kernel is given a *relay* in
 * its place, which moves the signal's frame to where a plain build has it, and jumps to the handler. */
#ifndef IFLAME_RELAY_H
#define IFLAME_RELAY_H

/* Each relay stands for one handler for good, so the program may hand it around like the handler itself. */
#define RELAY_COUNT 64
#define RELAY_SIZE 16

#ifndef __ASSEMBLER__

#include "runtime/system/arch.h"

#include <signal.h>

/* Returns the handler itself if it is no function, or if all relays are taken. Safe in a signal handler. */
sighandler_t iflame_relay_to(sighandler_t handler);

/* The opposite. It returns anything but a relay as it is. */
sighandler_t iflame_relay_target(sighandler_t relay);

/* For a relay, with the stack pointer that it began with: returns how far it has moved the frame there. */
HIDDEN uintptr_t iflame_relay_move_frame(uintptr_t frame);

#endif
#endif
