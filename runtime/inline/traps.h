/* Where counted code comes to the runtime; runtime/pass_abi.h lists the occasions. The assembly in front of
 * this keeps every register, and answers the commonest cases itself. */
#ifndef IFLAME_TRAPS_H
#define IFLAME_TRAPS_H

#include "runtime/state/position.h"

void iflame_trap(enum trap trap, struct trap_words *words);

/* The assembly's entry for each trap, for libraries. */
extern HIDDEN void (*const iflame_trap_entries[PASS_TRAP_COUNT])(void);

#endif
