/* The seccomp filters that the program has put on itself. A filter may end the process for a system call that
 * it does not allow, so the runtime keeps a copy and runs it before each call of its own. A call that the
 * filter would not let through is not made, and fails with EPERM.
 *
 * A filter binds the thread that sets it and the threads that descend from that one, unless it is set for
 * all. The runtime does not see who starts a thread, so a thread that may have inherited a filter obeys it.
 * A forked child inherits the copies. Needs no lock, and is safe in a signal handler. */
#ifndef IFLAME_FILTER_H
#define IFLAME_FILTER_H

#include "runtime/system/arch.h"

#include <linux/audit.h>
#include <linux/filter.h>

#if defined(ARCH_AARCH64)
#define FILTER_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define FILTER_ARCHITECTURE AUDIT_ARCH_X86_64 /* on other processors the runtime hears of no filter */
#endif

struct filter;

/* Before the kernel is given the program, since a signal or another thread may come right after that. */
struct filter *iflame_filter_add(const struct sock_fprog *program, bool is_for_all_threads);

/* For a filter that the kernel has refused. */
void iflame_filter_withdraw(struct filter *filter);

/* Notes that the calling thread exists, and so cannot inherit any later filter. */
void iflame_filter_note_thread(void);

/* A filter may be set past libc, or by a library whose calls the runtime does not hear. The first, at the
 * start, lets the second tell whether the calling thread has since got a filter of which there is no copy.
 * Both need the process lock. */
void iflame_filter_start(void);
bool iflame_filter_is_unseen(void);

#endif
