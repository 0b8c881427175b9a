/* Arithmetic on the accounts of a trace's locks, which makes each lock's waits and what its holders caused
 * add up to the same time. runtime/trace_locks.h explains the records. */
#ifndef IFLAME_POST_READ_RECORDED_LOCKS_TALLIES_H
#define IFLAME_POST_READ_RECORDED_LOCKS_TALLIES_H

#include "post/read/recorded/file/entries.h"

/* Adds the waits that had not ended, and returns the time that no holder had been charged for yet. */
uint64_t close_tallies(const struct trace_file *trace, struct lock_entry *lock);

/* For --since. It closes the snapshot's tallies. */
void subtract_locks(const struct trace_file *trace, const struct trace_file *snapshot);

#endif
