/* The seccomp filters that the program has put on itself. A filter may end the process for a system call that
 * it does not allow, so the runtime keeps a copy and runs it before each call of its own. A call that the
 * filter would not let through is not made, and fails with EPERM.
 *
 * A filter may bind one thread only, but the runtime obeys it in all. A forked child inherits the copies.
 * Needs no lock, and is safe in a signal handler. */
#ifndef IFLAME_FILTER_H
#define IFLAME_FILTER_H

#include <linux/filter.h>

struct filter;

/* Before the kernel is given the program, since a signal or another thread may come right after that. */
struct filter *iflame_filter_add(const struct sock_fprog *program);

/* For a filter that the kernel has refused. */
void iflame_filter_withdraw(struct filter *filter);

#endif
