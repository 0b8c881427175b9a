/* Has each new thread sampled from its start, since it may never call counted code. Only an executable has
 * these. It gets libc's names for them as in libc_calls.h, so that the program's own definitions win. */
#ifndef IFLAME_LINK_THREADS_H
#define IFLAME_LINK_THREADS_H

#include "runtime/link/runtime.h"

#include <pthread.h>
#include <threads.h>

/* Looks up libc's own functions now. Later, dlsym would clear what dlerror has to tell, and would wait for
 * a dlopen whose constructors may be waiting for the caller. */
HIDDEN void iflame_thread_calls_start(void);

HIDDEN __typeof__(pthread_create) iflame_libc_pthread_create;
HIDDEN __typeof__(pthread_cancel) iflame_libc_pthread_cancel;
HIDDEN __typeof__(thrd_create) iflame_libc_thrd_create;

#endif
