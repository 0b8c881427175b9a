/* Charges a sample to the top of the thread's shadow stack. Only within bookkeeping. */
#ifndef IFLAME_SAMPLES_H
#define IFLAME_SAMPLES_H

#include "runtime/settings/settings.h"
#include "runtime/state/thread.h"

static inline uint64_t iflame_sample_period_ns(void)
{
    return 1000000000 / iflame_settings.sample_hz;
}

void iflame_sample_address(struct thread *thread, uintptr_t address, uint64_t ns);
void iflame_sample_profiler(struct thread *thread, uint64_t ns);

/* Readers take an address for the end of the instruction that ran. Each value moves the interrupted address
 * to within the instruction that took the time. */
enum sample_cause { AFTER_SYSTEM_CALL = -1, AFTER_INSTRUCTION = 0, AT_PAGE_FAULT = 1 };

/* From a signal handler's third argument, with its callers if unwinding is on. */
void iflame_sample_context(struct thread *thread, const void *context, enum sample_cause cause, uint64_t ns);

#endif
