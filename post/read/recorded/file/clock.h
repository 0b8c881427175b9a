/* Times in a trace are *ticks* of the clock that its header names. These functions convert them, and tell how
 * long whatever was still going on had lasted when the trace was written. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_CLOCK_H
#define IFLAME_POST_READ_RECORDED_FILE_CLOCK_H

#include "post/read/recorded/file/entries.h"
#include "post/support/numbers.h"

/* Whether the trace has times, and a clock rate to convert them by. */
static inline bool trace_is_timed(const struct trace_file *trace)
{
    return trace->header.timing != TRACE_TIMING_OFF && trace->header.ticks_per_second != 0;
}

static inline double ns_per_tick(const struct trace_file *trace)
{
    return trace->header.ticks_per_second ? 1e9 / (double)trace->header.ticks_per_second : 0;
}

static inline uint64_t ticks_to_ns(const struct trace_file *trace, uint64_t ticks)
{
    return scale_number(ticks, ns_per_tick(trace));
}

/* A reading of the clock, as the model has it. */
static inline uint64_t ns_from_start(const struct trace_file *trace, uint64_t ticks)
{
    return ticks_to_ns(trace, saturating_subtract(ticks, trace->header.start_ticks));
}

/* The trace's clock at this moment, if its process is on this machine. */
uint64_t trace_ticks_now(const struct trace_header *header);

/* CLOCK_MONOTONIC at `end_ticks`. */
uint64_t trace_end_ns(const struct trace_file *trace);

/* When the thread ended, or else the run. */
static inline uint64_t thread_end_ticks(const struct trace_file *trace, const struct thread_entry *thread)
{
    return thread->record.running ? trace->end_ticks : thread->record.last_ticks;
}

/* For a timed call that has not ended, the time since it began or was last resumed. Otherwise 0. */
uint64_t running_ticks(const struct trace_file *trace, const struct thread_entry *thread,
                       const struct slot *slot);

/* How long a thread had been waiting when the run ended. It is only a guess unless the thread was sampled. */
uint64_t open_wait_ticks(const struct trace_file *trace, const struct thread_entry *thread);

#endif
