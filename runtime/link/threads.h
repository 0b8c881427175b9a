/* Notes which path creates each new thread, and has the thread sampled from its start, since it may never
 * call counted code. An executable gets libc's names for these as in libc_calls.h, so that the program's own
 * definitions win. libiflame.so gets the calls through imports.h. */
#ifndef IFLAME_LINK_THREADS_H
#define IFLAME_LINK_THREADS_H

#include "runtime/link/imports.h"
#include "runtime/link/runtime.h"

#include <pthread.h>
#include <threads.h>

/* Looks up libc's own functions now. Later, dlsym would clear what dlerror has to tell, and would wait for
 * a dlopen whose constructors may be waiting for the caller. */
HIDDEN void iflame_thread_calls_start(void);

/* The same, and fills a table for iflame_imports_redirect. */
enum { THREAD_CALL_COUNT = 3 };
HIDDEN void iflame_thread_calls_list(struct redirection table[THREAD_CALL_COUNT]);

HIDDEN __typeof__(pthread_create) iflame_libc_pthread_create;
HIDDEN __typeof__(pthread_cancel) iflame_libc_pthread_cancel;
HIDDEN __typeof__(thrd_create) iflame_libc_thrd_create;

#endif
