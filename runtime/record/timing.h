/* Times calls, and decides which ones are worth it. Everything here is safe in a hook.
 *
 * A path's calls are all timed until they prove both frequent and short. From then on a random few are
 * timed, and each stands for those that were skipped before it. A sample on the path brings the next one
 * forward, and a slow one has the path timed in full again. */
#ifndef IFLAME_TIMING_H
#define IFLAME_TIMING_H

#include "runtime/state/thread.h"
#include "runtime/system/clock.h"

uint64_t iflame_hook_ticks_by_vdso(void);

/* The trace's clock, for a hook. Samples within the reading are the profiler's. */
static inline uint64_t iflame_hook_ticks(void)
{
    return LIKELY(iflame_clock_counts_cycles) ? arch_cycle_counter() : iflame_hook_ticks_by_vdso();
}

void iflame_timing_start(uint64_t ticks_per_second);
void iflame_timing_init_node(struct node *node, uint32_t earlier_paths);
/* Has the node's next calls timed, tens of thousands of them, however short they are. */
void iflame_timing_insist(struct node *node);

/* Has a call of each of the innermost untimed paths timed soon. For the sampler, which is likely to
 * find a path that has turned slow. */
void iflame_timing_hurry(struct frame *top);

/* Turns the top frame, which has just been counted, into a timed one. */
void iflame_timing_begin(struct frame *frame);
/* Times a call that began before its frame came to this tree. */
void iflame_timing_adopt(struct thread *thread, struct frame *frame, uint64_t elapsed);
/* `ticks` is the trace's clock, read as early in the exit hook as possible. */
void iflame_timing_end(struct thread *thread, struct frame *frame, uint64_t ticks);

/* Stop and start the clocks of the calls on the current path, from the open frame `top` down to the
 * call of node `until`, or to the root. Returns the frame at which that ended.
 *
 * That is how time stays with one path at once: while a fiber is away its clocks stand still, and
 * a folded call is timed as if the calls between it and its ancestor had returned. */
struct frame *iflame_clocks_stop(struct thread *thread, struct frame *top, const struct node *until);
void iflame_clocks_start(struct thread *thread, struct frame *top, const struct node *until);

/* While it holds, all clocks that are stopped or started do so at the moment when that began. */
void iflame_clocks_hold(struct thread *thread, bool hold);

/* Start and stop the clock of one frame of any kind. */
void iflame_frame_clock_start(struct thread *thread, struct frame *frame);
void iflame_frame_clock_stop(struct thread *thread, struct frame *frame);

#endif
