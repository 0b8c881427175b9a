/* The runtime is made for glibc 2.34 and later, where libc holds the threads and dlopen. This finds out which
 * C library a link gets, refuses those that the runtime cannot work with, and fits the link to an older
 * glibc.
 *
 * One build of the runtime serves every glibc, so the wrapper and not the build decides. */
#ifndef IFLAME_WRAPPER_C_LIBRARY_H
#define IFLAME_WRAPPER_C_LIBRARY_H

#include "wrapper/compiler.h"

/* Versions are given as the N of glibc 2.N. */
enum { FIRST_GLIBC_IN_ONE_PIECE = 34 };

/* Looks for libc in the folders that the linker will search, and fails unless it is a supported glibc. If it
 * finds none, the answer is FIRST_GLIBC_IN_ONE_PIECE. */
int find_glibc(const struct compiler *compiler, const struct command *command, bool is_static);

/* Whether one of the runtime's listed linker arguments is about a function that this glibc lacks. */
bool concerns_missing_function(int glibc, const char *argument);

/* The arguments that a link with an older glibc needs before all others. */
void add_old_glibc_options(struct words *arguments, int glibc, bool is_static, bool is_executable);

/* Its libraries beside libc. They must come after the runtime's definitions of their names. */
void add_old_glibc_libraries(struct words *arguments, bool is_static);

/* Leaves libpthread out of the user's arguments. Named before add_old_glibc_libraries() does, it would define
 * pthread_create and the like, and the linker would never take the runtime's. */
struct words without_libpthread(struct words arguments);

#endif
