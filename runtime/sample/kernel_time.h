/* Samples a thread's time in the kernel, where perf takes no samples without privileges.
 *
 * The kernel adds each of its ticks to the user time or the system time of the thread that it finds running.
 * A CPU-time timer that runs out at every tick sends its signal on the way back to user code. So if the
 * system time has grown since the last signal, this one follows the system call or page fault that took it.
 */
#ifndef IFLAME_KERNEL_TIME_H
#define IFLAME_KERNEL_TIME_H

#include "runtime/state/sampler.h"

/* Not on older kernels, whose timer may send its signal early and so end a sleep. */
bool iflame_kernel_time_can_be_sampled(void);

/* For the calling thread: the time in the kernel since the last call, or 0 if it was mostly elsewhere. */
uint64_t iflame_kernel_time_take(struct sampler *sampler);

#endif
