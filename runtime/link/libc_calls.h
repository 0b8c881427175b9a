/* The libc functions that the runtime must get around, and not only ahead of as intercept.h does. Only an
 * executable has them.
 *
 * Programs use words such as `signal` and `clone` for their own functions and variables. So each name is an
 * object of its own, in an archive that comes just before libc: the linker takes it only if the name would
 * otherwise be libc's. A dynamic
 * executable exports it, which serves its libraries too. */
#ifndef IFLAME_LIBC_CALLS_H
#define IFLAME_LIBC_CALLS_H

#include "runtime/link/runtime.h"

/* Looks up libc's own functions now, since dlsym is not safe in a signal handler. Returns false unless every
 * module's sigaction comes through the runtime, which must hide its handler. */
HIDDEN bool iflame_libc_calls_start(void);

/* The same for lock_calls.c. Returns false if another definition has won, and so locks cannot be observed. */
HIDDEN bool iflame_lock_calls_start(void);

#endif
