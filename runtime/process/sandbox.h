/* Readies the runtime for a program that is about to give up some of its rights. */
#ifndef IFLAME_SANDBOX_H
#define IFLAME_SANDBOX_H

#include <linux/filter.h>

/* Before the process changes its user or its root folder. */
void iflame_sandbox_prepare(void);

/* Makes the program's call of prctl or seccomp that sets a filter, and returns as libc would. The second
 * argument is prctl's mode or seccomp's flags. */
long iflame_sandbox_set_filter(long number, long first, long second, const struct sock_fprog *program);

/* Takes the place of a call that asks for seccomp's strict mode, and returns as libc would. */
int iflame_sandbox_set_strict_mode(void);

#endif
