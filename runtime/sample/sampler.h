/* Samples each thread, and finds its waits.
 *
 * Every hook compares one word with the value that it last had. If that has changed, no hook has run
 * since it did, so whatever the kernel has to tell belongs to the top of the shadow stack.
 *
 * That word is the head of a perf ring of the thread's context switches or, under the timer, the kernel's
 * coarse clock. That is how one wait among millions of untimed calls finds its function.
 *
 * Each sample is a signal, whose handler finds the open path and can unwind the live stack. A helper
 * thread would avoid all signals, but a program with two threads may not call unshare(), and its malloc
 * takes locks. */
#ifndef IFLAME_SAMPLER_H
#define IFLAME_SAMPLER_H

#include "runtime/sample/signals.h"

/* Stores the calling thread's pending samples. Safe at any time. */
void iflame_sampler_drain(void);

/* For the process, at start-up. Fills in the header's facts, and unblocks the signal in `mask`. */
void iflame_sampling_start(struct trace_header *model, interruption_handler *on_signal,
                           struct signal_set *mask);

/* All that follow need signals blocked, and are for the calling thread unless they say otherwise. */
void iflame_sampler_start(struct thread *thread);
void iflame_sampler_stop(struct thread *thread);

/* At the two ends of bookkeeping: stores what came before it, and drops what came within it. */
void iflame_sampler_collect(struct thread *thread);
void iflame_sampler_skip(struct thread *thread);

/* Stores a signal's sample, within bookkeeping. */
void iflame_sampler_take_signal(struct thread *thread, const struct interruption *signal);

/* Adds the CPU time since the last such call to the thread's record, or leaves it out. */
void iflame_sampler_count_cpu(struct thread *thread, bool counts);

/* Once signals are let through again. */
void iflame_sampler_after_bookkeeping(struct thread *thread);

/* In a forked child, lets go of what the kernel did not copy. `thread` may be any of the parent's. */
void iflame_sampler_forget(struct thread *thread);
/* Has a forked child without hooks start its trace once it has used some time. One that only calls
 * exec then leaves none. */
void iflame_sampler_start_later(struct thread *thread);

/* Has the thread ignore its samples and waits, when the process is about to end. It makes no system call. */
void iflame_sampler_abandon(struct thread *thread);

/* Notes the clocks of any running thread when the process ends. */
void iflame_sampler_finish(struct thread *thread);

#endif
