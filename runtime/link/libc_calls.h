/* The libc functions that the runtime must get around, and not only ahead of as intercept.h does. Only an
 * executable has them. A dynamic one defines libc's names itself, which serves its libraries too. A static
 * one uses --wrap. */
#ifndef IFLAME_LIBC_CALLS_H
#define IFLAME_LIBC_CALLS_H

#include "runtime/link/runtime.h"

/* Looks up libc's own functions now, since dlsym is not safe in a signal handler. Returns false if the
 * program or a sanitizer has its own sigaction, so that the runtime cannot hide a handler. */
HIDDEN bool iflame_libc_calls_start(void);

#endif
