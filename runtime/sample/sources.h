/* Chooses where a thread's samples come from, and changes that as the thread turns out to behave.
 * For the calling thread, with signals blocked. */
#ifndef IFLAME_SOURCES_H
#define IFLAME_SOURCES_H

#include "runtime/sample/signals.h"

#include <signal.h>

/* Where the timer cannot come at every tick, it is a watchdog. That drains the ring of a thread that runs
 * this long without a hook. Hooks put it off. */
enum { WATCHDOG_NS = 20000000 };

void iflame_source_start(struct thread *thread);
void iflame_source_stop(struct sampler *sampler);

/* Starts or stops the thread's signals, as its signal stack now allows. */
void iflame_source_adapt(struct thread *thread);

/* At each heartbeat, `elapsed_ns` after the last, with the ring empty. */
void iflame_source_review(struct thread *thread, uint64_t elapsed_ns);

/* After a perf event has sent its last signal. */
void iflame_source_renew(struct thread *thread);
/* After each signal, and on resuming. */
void iflame_source_end_trial(struct thread *thread);

/* The CPU time that a signal of the thread's source stands for. */
uint64_t iflame_source_weigh(struct sampler *sampler, const struct interruption *signal,
                             uint64_t ns_since_last);

/* Takes the place of sigaltstack, and does not show the sampler's stack. Signals need not be blocked. */
int iflame_sigaltstack(const stack_t *stack, stack_t *previous);

#endif
