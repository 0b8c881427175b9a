/* What -finstrument-functions calls. */
#ifndef IFLAME_HOOKS_H
#define IFLAME_HOOKS_H

#include <stdint.h>

void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);

/* The same under names that a program cannot replace with hooks of its own. */
__attribute__((visibility("hidden"))) void iflame_enter_hook(void *function, void *call_site);
__attribute__((visibility("hidden"))) void iflame_exit_hook(void *function, void *call_site);

/* Begins a call, or a zone if `site` is 0. `base` is the function's frame pointer, and `site` the entry
 * hook's return address. Safe in a signal handler. */
void iflame_enter(uintptr_t address, uintptr_t call_site, uintptr_t base, uintptr_t site);

#endif
