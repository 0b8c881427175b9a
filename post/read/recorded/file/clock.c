#include "post/read/recorded/file/clock.h"

#include "post/estimate/times.h"

#include <math.h>
#include <time.h>

uint64_t trace_ticks_now(const struct trace_header *header)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double elapsed_ns = (double)now.tv_sec * 1e9 + (double)now.tv_nsec - (double)header->start_monotonic_ns;
    double elapsed = elapsed_ns * (double)header->ticks_per_second / 1e9;
#ifdef __x86_64__
    /* The counter's rate was measured, and over hours its error outgrows a short call. */
    uint64_t counter = __builtin_ia32_rdtsc();
    if (header->clock == TRACE_CLOCK_CYCLE_COUNTER && counter >= header->start_ticks &&
        fabs((double)(counter - header->start_ticks) - elapsed) < elapsed / 100)
        return counter;
#endif
    return saturating_add(header->start_ticks, whole_number(elapsed));
}

uint64_t trace_end_ns(const struct trace_file *trace)
{
    double elapsed = (double)(trace->end_ticks - trace->header.start_ticks) * ns_per_tick(trace);
    return saturating_add(trace->header.start_monotonic_ns, whole_number(elapsed));
}

uint64_t running_ticks(const struct trace_file *trace, const struct thread_entry *thread,
                       const struct slot *slot)
{
    if (slot->details.running_since == 0)
        return 0;
    /* Calls are timed by the thread's own clock. */
    uint64_t end = saturating_subtract(thread_end_ticks(trace, thread), thread->record.stopped_ticks);
    return least_number(saturating_subtract(end, slot->details.running_since),
                        trace->end_ticks - trace->header.start_ticks);
}

uint64_t open_wait_ticks(const struct trace_file *trace, const struct thread_entry *thread)
{
    const struct trace_thread *record = &thread->record;
    if (!record->running)
        return 0;
    uint64_t last_seen = greatest_number(record->last_ticks, record->start_ticks);
    uint64_t silence =
        saturating_subtract(trace->end_ticks, greatest_number(last_seen, trace->header.start_ticks));
    /* A thread that was asleep at the end slept on while another finished the trace. */
    uint64_t finishing =
        trace->header.end_ticks ? saturating_subtract(trace->end_ticks, trace->header.end_ticks) : 0;
    bool was_asleep = record->open_wait_ticks > saturating_subtract(silence, finishing) / 2;
    if (record->open_wait_ticks != TRACE_UNKNOWN)
        return least_number(saturating_add(record->open_wait_ticks, was_asleep ? finishing : 0), silence);
    return (double)silence * ns_per_tick(trace) > TRACE_HEARTBEAT_NS ? silence : 0;
}
