/* Checks the time on a run's paths against its process's CPU clock. */
#include "post/read/recorded/trace.h"
#include "post/support/numbers.h"

/* Less than either of these gets no warning. */
#define NOTABLE_SHARE 0.1
enum { NOTABLE_NS = 20000000 };

/* The most that the kernel and libc usually take to start and end a thread. */
enum { THREAD_COST_NS = 150000 };

/* The process's clock goes on while recording is off. */
static bool recorded_throughout(const struct trace_import *import)
{
    bool was_off = import->run->paused_ns || import->run->threads_left_out || import->trace.since.path;
    for (const struct thread_entry *thread = import->trace.threads.first; thread; thread = thread->entry.next)
        was_off |= thread->record.unrecorded_ticks > 0;
    return !was_off;
}

void import_cpu_time(const struct trace_import *import)
{
    struct run_sampling *sampling = &import->run->sampling;
    if (!sampling->hz || !recorded_throughout(import))
        return;
    sampling->cpu_ns = import->trace.header.cpu_ns;
    sampling->unplaced_cpu_ns = saturating_subtract(sampling->cpu_ns, whole_number(import->placed_cpu_ns));
    if (sampling->unplaced_cpu_ns < NOTABLE_NS ||
        (double)sampling->unplaced_cpu_ns < (double)sampling->cpu_ns * NOTABLE_SHARE)
        return;
    bool is_churn = sampling->unplaced_cpu_ns / THREAD_COST_NS < run_thread_count(import->run);
    profile_notice(
        import->profile, is_churn ? NOTICE_HINT : NOTICE_WARNING,
        "%s: %s of the process's %s of CPU time is on no path. %s", import->trace.path,
        format_duration((double)sampling->unplaced_cpu_ns).text,
        format_duration((double)sampling->cpu_ns).text,
        is_churn ? "It takes about that long to start and end its threads."
                 : "A thread that iflame did not see start is sampled only from its first counted call.");
}
