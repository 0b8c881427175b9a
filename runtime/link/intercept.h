/* Lets the runtime act before certain libc functions, without getting between them and their caller.
 *
 * A trampoline saves the argument registers, calls one of these, and jumps to the address that it
 * returns. So setjmp and vfork see their true caller, and variable arguments pass through.
 *
 * Every module's own calls come through the linker's --wrap. A dynamic executable also exports the
 * plain names, for the calls of libraries that were built without the wrapper. An executable gets the
 * trampolines after its own libraries, whose definitions must win. */
#ifndef IFLAME_INTERCEPT_H
#define IFLAME_INTERCEPT_H

#include "runtime/intercepted.h"
#include "runtime/link/runtime.h"

/* `index` is the function's place in INTERCEPTED_FUNCTIONS. */
any_function *iflame_wrapped(void *first_argument, void *second_argument, unsigned index);
any_function *iflame_interposed(void *first_argument, void *second_argument, unsigned index);

/* Looks up the interposed functions now, since dlsym is not safe in a signal handler. */
void iflame_interposed_start(void);

#endif
