/* The facts about a run that are in its trace's header and in its threads' records. */
#include "post/read/recorded/run/run.h"

#include <errno.h>
#include <inttypes.h>

static enum run_ending ending_of(const struct trace_file *trace)
{
    static const enum run_ending endings[] = {
        [TRACE_STATE_RUNNING] = RUN_DIED,      [TRACE_STATE_EXITED] = RUN_EXITED,
        [TRACE_STATE_EXECUTED] = RUN_EXECUTED, [TRACE_STATE_SNAPSHOT] = RUN_SNAPSHOT,
        [TRACE_STATE_SIGNALLED] = RUN_DIED,
    };
    if (trace->live)
        return RUN_STILL_RUNNING;
    if (trace->header.state == TRACE_STATE_RUNNING && trace->header.flags & TRACE_FLAG_END_UNWATCHED)
        return RUN_ENDING_UNKNOWN;
    return trace->header.state < COUNT_OF(endings) ? endings[trace->header.state] : RUN_ENDING_UNKNOWN;
}

struct hook_costs usual_costs(const struct trace_import *import)
{
    return costs_for(&(struct path_time){.counting = import->run->counts_inline ? BY_TIMER : BY_HOOKS},
                     &import->costs);
}

static void import_clock(struct trace_import *import)
{
    static const enum run_timing timings[] = {
        [TRACE_TIMING_AUTO] = RUN_TIMING_AUTO,
        [TRACE_TIMING_ALL] = RUN_TIMING_ALL,
        [TRACE_TIMING_OFF] = RUN_TIMING_OFF,
    };
    static const char *const clocks[] = {
        [TRACE_CLOCK_MONOTONIC] = "CLOCK_MONOTONIC",
        [TRACE_CLOCK_CYCLE_COUNTER] = "cycle counter",
    };
    const struct trace_header *header = &import->trace.header;
    double tick_ns = ns_per_tick(&import->trace);
    double ns_per_cost = tick_ns / TRACE_COST_SCALE;
    import->costs = (struct hook_costs){
        .counted = header->counted_cost * ns_per_cost,
        .timed = header->timed_cost * ns_per_cost,
        .timed_inner = header->timed_inner_cost * ns_per_cost,
        .detour = header->detour_cost * ns_per_cost,
        .inline_counted = header->inline_counted_cost * ns_per_cost,
        .inline_timed = header->inline_timed_cost * ns_per_cost,
        .inline_timed_inner = header->inline_timed_inner_cost * ns_per_cost,
    };
    struct run *run = import->run;
    run->timing = header->timing < COUNT_OF(timings) ? timings[header->timing] : RUN_TIMING_UNKNOWN;
    run->clock = header->clock < COUNT_OF(clocks) ? clocks[header->clock] : NULL;
    run->start_monotonic_ns = header->start_monotonic_ns;
    run->start_unix_ns = header->start_unix_ns;
    const struct trace_cut *since = &import->trace.since;
    uint64_t start = greatest_number(since->ticks, header->start_ticks);
    run->since = arena_copy(&import->profile->arena, since->path);
    run->since_ns = whole_number((double)(start - header->start_ticks) * tick_ns);
    run->duration_ns = whole_number((double)(import->trace.end_ticks - start) * tick_ns);
    uint64_t paused_ns = trace_switch_off_ns(header->pause_switch, trace_end_ns(&import->trace));
    run->paused_ns = least_number(saturating_subtract(paused_ns, since->paused_ns), run->duration_ns);
    run->is_paused = trace_switch_is_off(header->pause_switch);
    FOR_EACH_ENTRY (thread_entry, thread, import->trace.threads)
        run->threads_left_out += trace_switch_is_off(thread->record.pause_switch);
    const struct hook_costs usual = usual_costs(import);
    run->counted_cost_ns = usual.counted;
    run->timed_cost_ns = usual.timed;
}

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

static void import_sampling(const struct trace_import *import)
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
    FOR_EACH_ENTRY (thread_entry, thread, trace->threads) {
        sampling->perf_threads += (thread->record.samplers & TRACE_SAMPLER_PERF) != 0;
        sampling->timer_threads += (thread->record.samplers & TRACE_SAMPLER_TIMER) != 0;
        saturating_add_to(&sampling->lost_samples, thread->record.lost_samples);
        unplaced_ticks += (double)thread->record.unplaced_wait_ticks;
    }
    sampling->unplaced_wait_ns = whole_number(unplaced_ticks * ns_per_tick(trace));
}

void import_facts(struct trace_import *import)
{
    const struct trace_file *trace = &import->trace;
    const struct trace_header *header = &trace->header;
    struct run *run = import->run;
    run->format = arena_print(&import->profile->arena, "iflame trace, version %" PRIu32, header->version);
    run->input_size = trace->size;
    run->pid = header->pid;
    run->parent_pid = header->parent_pid;
    run->forked = header->flags & TRACE_FLAG_FORKED;
    run->ending = ending_of(trace);
    run->end_unknown = header->state == TRACE_STATE_RUNNING && !trace->live;
    run->budget = header->budget;
    run->lost_calls = saturating_add(header->lost_calls, header->early_calls);
    run->lost_children = header->children.unrecorded;
    uint32_t from_pass = 0;
    FOR_EACH_ENTRY (function_entry, function, trace->functions) {
        saturating_add_to(&run->truncated_calls, function->record.truncated_entries);
        from_pass += function->has_definition;
    }
    run->counts_inline = from_pass > trace->functions.count / 2;
    import_clock(import);
    import_sampling(import);
}
