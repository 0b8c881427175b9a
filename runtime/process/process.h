/* The life of a process's trace: its start, its restart in a forked child, and its end. */
#ifndef IFLAME_PROCESS_H
#define IFLAME_PROCESS_H

#include "runtime/trace_format.h"

#include <stdbool.h>

/* Call once, before any other constructor that could be instrumented. */
void iflame_process_begin(int argc, char **argv, char **environment);

/* Gives a forked child its own trace. Returns false if it cannot have one. With signals blocked. */
bool iflame_process_restart(void);

/* In a new child, before anything else. One that libc has not made finds out at its first hook. */
void iflame_process_after_fork(void);

/* False in a vfork child, and in a forked one that has made no call yet. */
bool iflame_process_has_own_trace(void);

/* Stores names and the time of the end, and puts the trace under its name. Calls are still recorded
 * afterwards, so it may be repeated. Safe in a signal handler. */
void iflame_process_finish(enum trace_state state);
void iflame_process_finish_by_signal(int number);

/* The same before a call that does not return unless it fails, such as exec. If it does, the thread's next
 * hook calls iflame_process_resume, with signals blocked. */
void iflame_process_before_replacement(enum trace_state state);
void iflame_process_resume(void);

/* Stores the thread's samples so far, stops its clock and takes the process lock. A forked child is given its
 * trace first. Returns false, and does none of it, in a process that has no trace. */
struct bookkeeping;
bool iflame_process_begin_change(struct bookkeeping *work);
void iflame_process_end_change(const struct bookkeeping *work);

/* iflame_snapshot: returns 0 or an errno. */
int iflame_process_snapshot(const char *path);

/* iflame_pause and iflame_resume. Every thread's next hook obeys. Safe in a signal handler. */
void iflame_process_set_paused(bool paused);

/* Has every thread look at its name again, if IFLAME_THREADS is set. */
void iflame_process_note_renaming(void);

/* Before the program opens a file, which may have the trace's name. */
void iflame_process_before_open(int folder, const char *path, bool to_write);

/* From a module's first constructor and last destructor, with an address in the module. */
void iflame_process_module_started(uintptr_t address, uint64_t calls_before);
void iflame_process_module_ended(uintptr_t address);

#endif
