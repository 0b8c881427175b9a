/* What a trace says about how its run was sampled. */
#include "post/read/recorded/trace.h"
#include "post/support/numbers.h"

#include <errno.h>

/* Smaller shares of a run than these get no notice. */
#define NOTABLE_LOSS 0.05
#define NOTABLE_FALLBACK 0.25
enum { LEAST_NOTABLE_NS = 10000000 };

static const char *refusal_phrase(struct arena *arena, uint32_t refusal)
{
    switch (refusal) {
    case 0:
        return NULL;
    case TRACE_PERF_FILTERED:
        return "a seccomp filter might forbid perf events";
    case TRACE_PERF_COSTLY:
        return "perf's samples would slow a thread that switches this often";
    case ENOMEM:
        return "perf events would have taken too much of a limit on memory or mappings";
    case EACCES:
        return "kernel.perf_event_paranoid forbids perf events";
    case ENOSYS:
    case ENOENT:
        return "this system has no perf events";
    default:
        return arena_print(arena, "perf events were refused (%s)", strerror((int)refusal));
    }
}

void import_sampling(const struct trace_import *import)
{
    static const char *const unwinders[] = {
        [TRACE_UNWIND_OFF] = "off",
        [TRACE_UNWIND_FP] = "fp",
        [TRACE_UNWIND_DWARF] = "dwarf",
    };
    const struct trace_file *trace = &import->trace;
    const struct trace_header *header = &trace->header;
    struct run_sampling *sampling = &import->run->sampling;
    *sampling = (struct run_sampling){
        .hz = header->sample_hz,
        .without_hooks = header->flags & TRACE_FLAG_NO_HOOKS,
        .unwind = header->unwind < COUNT_OF(unwinders) ? unwinders[header->unwind] : NULL,
        .perf_refusal = refusal_phrase(&import->profile->arena, header->perf_refusal),
        .wait_precision_ns = header->wait_precision_ns,
    };
    double unplaced_ticks = 0;
    for (const struct thread_entry *thread = trace->threads.first; thread; thread = thread->entry.next) {
        sampling->perf_threads += (thread->record.samplers & TRACE_SAMPLER_PERF) != 0;
        sampling->timer_threads += (thread->record.samplers & TRACE_SAMPLER_TIMER) != 0;
        sampling->lost_samples = saturating_add(sampling->lost_samples, thread->record.lost_samples);
        unplaced_ticks += (double)thread->record.unplaced_wait_ticks;
    }
    sampling->unplaced_wait_ns = whole_number(unplaced_ticks * trace_file_ns_per_tick(trace));
}

static bool is_notable(const struct trace_import *import, double ns, double share)
{
    return ns >= LEAST_NOTABLE_NS && ns >= import->sampled_threads_ns * share;
}

void import_sampling_warnings(const struct trace_import *import)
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
}
