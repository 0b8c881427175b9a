/* A trace's heaps, and what each path allocated. The runtime keeps an *account* for each path, heap and type
 * of block. Every heap's sums go to the run, but only the accounts of the one that the user chose go on the
 * paths. */
#ifndef IFLAME_POST_READ_RECORDED_HEAP_HEAP_H
#define IFLAME_POST_READ_RECORDED_HEAP_HEAP_H

#include "post/read/recorded/paths/paths.h"

/* heap.c: the run's heaps, with a notice for whatever they lack. Comes before the threads. */
void import_heaps(struct trace_import *import);

/* The rest is in accounts.c. */

/* Keeps the paths that have allocated, though they may have been idle since a snapshot. */
void use_allocating_paths(struct thread_import *thread);

/* Whether the account is of the chosen heap, and has anything to add. */
bool account_is_wanted(const struct trace_import *import, const struct account_entry *account);

/* The thread's path that the account belongs to, which may be a root. */
uint32_t path_of_account(const struct thread_import *thread, const struct account_entry *account);

/* Adds it to `node`, or to a leaf below that says what it is. */
void charge_account(const struct trace_import *import, const struct account_entry *account, struct tree *tree,
                    uint32_t node);

/* Comes after the threads. Adds the accounts of no thread, and zeros for the counted paths without any. */
void finish_accounts(const struct trace_import *import);

#endif
