/* Stores the time that a thread spent off its processor, and finds it from the thread's clocks where
 * no perf ring tells of it. Needs signals blocked. */
#ifndef IFLAME_WAITS_H
#define IFLAME_WAITS_H

#include "runtime/state/thread.h"

/* Charges the path of an open frame, and for blocked time the call that the thread is making. */
void iflame_waits_store(struct thread *thread, struct frame *frame, struct waits waits);

/* Whether the thread's clocks can tell of its waits. The program's seccomp filter may forbid reading them. */
bool iflame_waits_can_be_found(void);

void iflame_waits_start(struct thread *thread);

/* Counts all that the thread has waited as accounted for. */
void iflame_waits_forgive(struct sampler *sampler);

/* At the end of bookkeeping, which may have touched new pages of the trace. */
void iflame_waits_forgive_page_faults(struct sampler *sampler);

/* At the start of bookkeeping. `ticked` says that the kernel's tick came after the last hook. */
void iflame_waits_collect(struct thread *thread, bool ticked);

/* With a ring, once it is drained. It has no record of the time that a hypervisor takes. */
void iflame_waits_collect_stolen(struct thread *thread, uint64_t waited_ticks_before);

/* Whether the thread is new or has blocked since the last call. Being preempted does not count. */
bool iflame_waits_starts_burst(struct sampler *sampler);

/* For a thread whose system calls are slow. */
void iflame_waits_look_seldom(struct thread *thread);

/* These two may be for another thread. */
void iflame_waits_note_cpu_time(struct thread *thread);
uint64_t iflame_waits_open_ticks(const struct thread *thread);

#endif
