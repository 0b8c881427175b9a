/* Tells the user when too much of a run's time was not seen by samples, or is on no path. */
#include "post/read/recorded/run/run.h"

/* Smaller shares of a run than these get no notice. */
#define NOTABLE_LOSS 0.05
#define NOTABLE_FALLBACK 0.25
#define NOTABLE_UNPLACED_CPU 0.1
/* Nor do shorter times than these. */
enum { LEAST_NOTABLE_NS = 10000000, LEAST_UNPLACED_CPU_NS = 20000000 };

/* The most that the kernel and libc usually take to start and end a thread. */
enum { THREAD_COST_NS = 150000 };

/* The process's clock goes on while recording is off. */
static bool recorded_throughout(const struct trace_import *import)
{
    bool was_off = import->run->paused_ns || import->run->threads_left_out || import->trace.since.path;
    FOR_EACH_ENTRY (thread_entry, thread, import->trace.threads)
        was_off |= thread->record.unrecorded_ticks > 0;
    return !was_off;
}

/* Checks the time on the paths against the process's CPU clock. */
static void check_cpu_time(const struct trace_import *import)
{
    struct run_sampling *sampling = &import->run->sampling;
    if (!sampling->hz || !recorded_throughout(import))
        return;
    sampling->cpu_ns = import->trace.header.cpu_ns;
    sampling->unplaced_cpu_ns = saturating_subtract(sampling->cpu_ns, whole_number(import->placed_cpu_ns));
    if (sampling->unplaced_cpu_ns < LEAST_UNPLACED_CPU_NS ||
        (double)sampling->unplaced_cpu_ns < (double)sampling->cpu_ns * NOTABLE_UNPLACED_CPU)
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

static bool is_notable(const struct trace_import *import, double ns, double share)
{
    return ns >= LEAST_NOTABLE_NS && ns >= import->sampled_threads_ns * share;
}

void check_sample_quality(const struct trace_import *import)
{
    const struct run_sampling *sampling = &import->run->sampling;
    const char *path = import->trace.path;
    if (import->trace.header.flags & TRACE_FLAG_SAMPLES_YIELDED)
        profile_notice(
            import->profile, NOTICE_WARNING,
            "%s: some threads were not sampled, to leave the program its memory, so their shares of "
            "time may be off. Raise the limits of ulimit -v and -d.",
            path);
    else if (sample_loss_is_notable(sampling))
        profile_notice(
            import->profile, NOTICE_WARNING,
            "%s: %s of %s samples were lost, so shares of time may be off. Lower IFLAME_SAMPLE, or "
            "raise IFLAME_MAX_SIZE if the trace reached its budget.",
            path, format_count(sampling->lost_samples).text, format_count(samples_taken(sampling)).text);
    if (is_notable(import, (double)sampling->unplaced_wait_ns, NOTABLE_LOSS))
        profile_notice(import->profile, NOTICE_WARNING,
                       "%s: %s of waiting could not be put on a path, and passes for running time.", path,
                       format_duration((double)sampling->unplaced_wait_ns).text);
    if (is_notable(import, import->fallback_ns, NOTABLE_FALLBACK))
        profile_notice(
            import->profile, NOTICE_HINT,
            "%s: %s of short calls had too few samples, so their times come from timestamps, which "
            "distort them. Run the program longer, or raise IFLAME_SAMPLE.",
            path, format_duration(import->fallback_ns).text);
    check_cpu_time(import);
}
