/* How the code of a compiler pass reaches the runtime from any module.
 *
 * Code that may be in a library cannot name the runtime's thread-local position: a version script may hide
 * it, and storage of its own would use up the little that the loader has for late libraries. So each module
 * has the position's distance from the thread pointer in two variables, one to read by and one to write by.
 * Until the module has started they lead to harmless words of the C library's, since an ifunc resolver or
 * another library's constructor may come first. */
#ifndef IFLAME_PASS_STUB_H
#define IFLAME_PASS_STUB_H

#include "runtime/link/runtime.h"
#include "runtime/state/position.h"

/* Has this module's counted code use a runtime. Returns false if the two do not fit. */
bool iflame_pass_connect(const struct iflame_runtime *runtime);

/* An ifunc resolver calls this first. */
HIDDEN void PASS_SYMBOL(prepare)(void);

/* Where a program that asks for -finstrument-functions itself has its calls go: on to its own hooks, if it
 * has any. */
HIDDEN void PASS_SYMBOL(own_enter)(void *function, void *call_site);
HIDDEN void PASS_SYMBOL(own_exit)(void *function, void *call_site);

#ifndef IFLAME_IN_EXECUTABLE
/* The calls that the library made before it was connected. */
extern HIDDEN uint64_t iflame_early_calls;

extern HIDDEN any_function *iflame_library_traps[PASS_TRAP_COUNT];
void iflame_stand_in_trap(enum trap trap, struct trap_words *words);
#endif

#endif
