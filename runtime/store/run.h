/* A run is a process with all that it forks and executes. They share its id, and a page of counters.
 * Needs the process lock.
 *
 * A forked child inherits both. An executed program finds them through the trace of an ancestor, since a
 * variable would change what the program sees. The page is a hidden file on which every process of the run
 * holds a shared lock. It holds nothing that a less privileged child could misuse. */
#ifndef IFLAME_RUN_H
#define IFLAME_RUN_H

#include "runtime/trace_format.h"

/* Sets the header's ids, and counts the process as a child if it is one. The wanted name
 * must have been chosen. */
void iflame_run_join(struct trace_header *own);

/* For a child that has no trace, and for one that gets a trace after all. The first returns whether all
 * other children have one. */
bool iflame_run_note_unrecorded(bool is_over_budget);
void iflame_run_note_recorded(void);

/* Copies the counts of children to a header. Needs no lock, and makes no system call. */
void iflame_run_tell(struct trace_header *own);

/* The size of the children's traces, which each of them keeps up to date. */
uint64_t iflame_run_children_bytes(void);
void iflame_run_add_children_bytes(int64_t bytes);

/* Returns whether this process was the run's last. */
bool iflame_run_leave(void);
/* For that last one: removes the hidden folder, unless it holds something of value. */
void iflame_run_tidy_up(void);
/* For a process that goes on after all. */
void iflame_run_return(const struct trace_header *own);

#endif
