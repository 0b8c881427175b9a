/* Entering and leaving calls in all the cases that the hooks' fast paths do not cover. Safe in a hook or a
 * signal handler. */
#ifndef IFLAME_SLOW_PATHS_H
#define IFLAME_SLOW_PATHS_H

#include <stdint.h>

/* `base` is the function's frame pointer, and `site` the entry hook's return address. */
void iflame_enter_slowly(uintptr_t address, uintptr_t call_site, uintptr_t base, uintptr_t site);
void iflame_exit_slowly(uintptr_t address);

#endif
