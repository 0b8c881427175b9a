/* Turns a trace's locks into the model's, and puts their accounts on their paths. */
#ifndef IFLAME_POST_READ_RECORDED_LOCKS_LOCKS_H
#define IFLAME_POST_READ_RECORDED_LOCKS_LOCKS_H

#include "post/read/recorded/paths/paths.h"

/* Comes before the threads. Names the locks that are variables, and gives each thread its accounts. */
void import_locks(struct trace_import *import);

/* Names the locks whose origin is in this thread. Keeps the paths of its accounts, though they may have been
 * idle since a snapshot. */
void use_lock_paths(struct thread_import *thread);

/* The thread's path that the account belongs to, which may be a root. */
uint32_t path_of_lock_account(const struct thread_import *thread, const struct lock_account_entry *account);

/* Adds it to the thread's part with that path, whose tree has been built. */
void charge_lock_account(const struct thread_import *thread, const struct lock_account_entry *account,
                         struct thread *part);

/* Comes after the threads. Adds the accounts of no thread, and zeros for the counted paths without any. */
void finish_locks(const struct trace_import *import);

#endif
