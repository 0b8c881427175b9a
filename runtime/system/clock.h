/* The trace's clock: the cycle counter where it is invariant, else CLOCK_MONOTONIC in nanoseconds.
 * After iflame_clock_start, everything here may run in a hook or a signal handler. */
#ifndef IFLAME_CLOCK_H
#define IFLAME_CLOCK_H

#include "runtime/system/arch.h"

#include <time.h>

enum { NS_PER_SECOND = 1000000000 };

extern HIDDEN bool iflame_clock_counts_cycles;

void iflame_clock_start(bool allow_cycle_counter);
uint64_t iflame_clock_ns(clockid_t clock);

/* The trace's clock and CLOCK_MONOTONIC at one instant. */
void iflame_clock_read_both(uint64_t *ticks, uint64_t *ns);

/* Measured over the time since iflame_clock_start, so it gets more precise as the program runs. */
uint64_t iflame_ticks_per_second(void);

/* Convert a duration, at the rate that was measured last. */
uint64_t iflame_ticks_of(uint64_t ns);
uint64_t iflame_ns_of(uint64_t ticks);

/* The CPU time of one of this process's threads, or of the caller for 0; 0 if it has gone. */
uint64_t iflame_cpu_ns(uint32_t tid);
uint64_t iflame_process_cpu_ns(void);

/* The calling thread's CPU time as the kernel's ticks have counted it. getrusage would give it smoothed. */
struct ticked_time {
    uint64_t user_ns, kernel_ns;
};

struct ticked_time iflame_ticked_time(void);

static inline uint64_t iflame_ticks(void)
{
    return LIKELY(iflame_clock_counts_cycles) ? arch_cycle_counter() : iflame_clock_ns(CLOCK_MONOTONIC);
}

#endif
