/* What a trace says about its run as a whole. */
#include "post/read/recorded/trace.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

static bool has_key(const struct property_entry *property, const char *key)
{
    return strcmp(property->key, key) == 0;
}

void import_command(const struct trace_import *import)
{
    struct arena *arena = &import->profile->arena;
    const char *name = NULL;
    struct text_buffer arguments;
    text_buffer_open(&arguments);
    for (const struct property_entry *property = import->trace.properties.first; property;
         property = property->entry.next) {
        if (!has_key(property, "argument"))
            continue;
        if (name)
            fprintf(arguments.stream, " %s", property->value);
        else
            name = arena_copy(arena, property->value);
    }
    char *joined = text_buffer_close(&arguments);
    if (name)
        run_set_command(arena, import->run, name, arena_copy(arena, joined));
    free(joined);
}

static bool read_count(const char *text, uint32_t *count)
{
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    bool valid = end != text && !*end && number < UINT32_MAX;
    *count = valid ? (uint32_t)number : 0;
    return valid;
}

static void import_properties(const struct trace_import *import)
{
    const struct trace_file *trace = &import->trace;
    struct arena *arena = &import->profile->arena;
    struct run *run = import->run;
    run->build_notes = arena_allocate(arena, trace->properties.count, sizeof(*run->build_notes));
    struct map notes = {0};
    for (const struct property_entry *property = trace->properties.first; property;
         property = property->entry.next) {
        uint32_t next = (uint32_t)run->build_note_count;
        if (has_key(property, "host"))
            run->host = arena_copy(arena, property->value);
        else if (has_key(property, "rank"))
            run->has_rank = read_count(property->value, &run->rank);
        else if (has_key(property, "ranks"))
            read_count(property->value, &run->rank_count);
        else if (has_key(property, "job"))
            run->job = arena_copy(arena, property->value);
        else if (has_key(property, "build") &&
                 map_intern(&notes, hash_text(property->value, 0), next) == next)
            run->build_notes[run->build_note_count++] = arena_copy(arena, property->value);
    }
    map_deinit(&notes);
}

static bool ended_unwatched(const struct trace_file *trace)
{
    return !trace->live && trace->header.state == TRACE_STATE_RUNNING &&
           trace->header.flags & TRACE_FLAG_END_UNWATCHED;
}

static enum run_ending ending_of(const struct trace_file *trace)
{
    static const enum run_ending endings[] = {
        [TRACE_STATE_RUNNING] = RUN_DIED,      [TRACE_STATE_EXITED] = RUN_EXITED,
        [TRACE_STATE_EXECUTED] = RUN_EXECUTED, [TRACE_STATE_SNAPSHOT] = RUN_SNAPSHOT,
        [TRACE_STATE_SIGNALLED] = RUN_DIED,
    };
    if (trace->live)
        return RUN_STILL_RUNNING;
    if (ended_unwatched(trace))
        return RUN_ENDING_UNKNOWN;
    return trace->header.state < COUNT_OF(endings) ? endings[trace->header.state] : RUN_ENDING_UNKNOWN;
}

static bool counts_inline(const struct trace_import *import)
{
    uint32_t defined = 0;
    for (const struct function_entry *function = import->trace.functions.first; function;
         function = function->entry.next)
        defined += function->has_definition;
    return defined > import->trace.functions.count / 2;
}

struct hook_costs usual_costs(const struct trace_import *import)
{
    return costs_for(&(struct path_time){.counting = counts_inline(import) ? BY_TIMER : BY_HOOKS},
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
    double ns_per_tick = trace_file_ns_per_tick(&import->trace);
    double ns_per_cost = ns_per_tick / TRACE_COST_SCALE;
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
    uint64_t start = since->ticks > header->start_ticks ? since->ticks : header->start_ticks;
    run->since = arena_copy(&import->profile->arena, since->path);
    run->since_ns = whole_number((double)(start - header->start_ticks) * ns_per_tick);
    run->duration_ns = whole_number((double)(import->trace.end_ticks - start) * ns_per_tick);
    uint64_t paused_ns = trace_switch_off_ns(header->pause_switch, trace_file_end_ns(&import->trace));
    paused_ns -= least_number(paused_ns, since->paused_ns);
    run->paused_ns = paused_ns < run->duration_ns ? paused_ns : run->duration_ns;
    run->is_paused = trace_switch_is_off(header->pause_switch);
    for (const struct thread_entry *thread = import->trace.threads.first; thread; thread = thread->entry.next)
        run->threads_left_out += trace_switch_is_off(thread->record.pause_switch);
    const struct hook_costs usual = usual_costs(import);
    run->counted_cost_ns = usual.counted;
    run->timed_cost_ns = usual.timed;
    run->counts_inline = counts_inline(import);
}

void import_run(struct trace_import *import)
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
    run->budget = header->budget;
    run->lost_calls = saturating_add(header->lost_calls, header->early_calls);
    run->lost_children = header->children.unrecorded;
    for (const struct function_entry *function = trace->functions.first; function;
         function = function->entry.next)
        run->truncated_calls = saturating_add(run->truncated_calls, function->record.truncated_entries);
    import_clock(import);
    import_properties(import);
}

static void warn_of_truncation(const struct trace_import *import)
{
    const struct trace_header *header = &import->trace.header;
    struct arena *arena = &import->profile->arena;
    const char *reason = "the runtime could not store their paths.";
    if (header->flags & TRACE_FLAG_CANNOT_GROW && header->grow_errno == TRACE_DISK_RESERVED)
        reason = "the trace had to leave the rest of its disk free. Make room, or set IFLAME_OUTPUT to "
                 "another place.";
    else if (header->flags & TRACE_FLAG_CANNOT_GROW && header->grow_errno == EPERM)
        reason = "the trace was not permitted to grow, as happens under a strict seccomp filter.";
    else if (header->flags & TRACE_FLAG_CANNOT_GROW)
        reason = arena_print(
            arena, "the trace could not grow (%s). Make room, or set IFLAME_OUTPUT to another place.",
            strerror((int)header->grow_errno));
    else if (header->flags & TRACE_FLAG_OUT_OF_MEMORY)
        reason = "the program ran out of memory, or had to be left what its limits allow.";
    else if (header->flags & TRACE_FLAG_CHILDREN_FULL)
        reason =
            arena_print(arena,
                        "the run's children had used up their budget of %s. Raise IFLAME_MAX_SIZE to keep "
                        "their paths.",
                        format_size(header->budget).text);
    else if (header->flags & TRACE_FLAG_BUDGET_REACHED)
        reason = arena_print(
            arena,
            "the trace had too many paths for its budget of %s. Raise IFLAME_MAX_SIZE to keep their paths.",
            format_size(header->budget).text);
    profile_notice(import->profile, NOTICE_WARNING, "%s: %s calls are counted under [truncated], because %s",
                   import->trace.path, format_count(import->run->truncated_calls).text, reason);
}

static const char *describe_ending(const struct trace_import *import)
{
    const struct trace_header *header = &import->trace.header;
    const char *signal_name = header->end_signal < NSIG ? sigabbrev_np((int)header->end_signal) : NULL;
    if (ended_unwatched(&import->trace))
        return "ended without calling exit(). Its executable was built without iflame-cc, or for a processor "
               "on which iflame cannot tell _exit, exec and a signal apart. Its counts are complete, but the "
               "times of its open calls are lower bounds.";
    switch (import->run->ending) {
    case RUN_STILL_RUNNING:
        return import->reader->options.expects_running ? NULL
                                                       : "is still running, so these are its numbers so far.";
    case RUN_DIED:
        if (header->state == TRACE_STATE_SIGNALLED && signal_name)
            return arena_print(&import->profile->arena,
                               "did not exit normally: it crashed or was killed, by SIG%s.", signal_name);
        if (header->state == TRACE_STATE_SIGNALLED)
            return arena_print(&import->profile->arena,
                               "did not exit normally: it crashed or was killed, by signal %" PRIu32 ".",
                               header->end_signal);
        return "did not exit normally: it crashed or was killed. Its counts are complete, but the times of "
               "its open calls are lower bounds.";
    case RUN_EXECUTED:
        return "replaced itself with another program, which has a trace of its own if it was built with "
               "iflame-cc.";
    default:
        return NULL;
    }
}

static void warn_of_ending(const struct trace_import *import)
{
    const struct run *run = import->run;
    const char *text = describe_ending(import);
    if (text)
        profile_notice(import->profile, run->ending == RUN_EXECUTED ? NOTICE_HINT : NOTICE_WARNING,
                       "%s: process %" PRIu32 " %s", run->input, run->pid, text);
}

static void warn_of_count(const struct trace_import *import, uint64_t count, const char *what)
{
    if (count > 0)
        profile_notice(import->profile, NOTICE_WARNING, "%s: %s: %s.", import->trace.path, what,
                       format_count(count).text);
}

void import_warnings(const struct trace_import *import)
{
    const struct trace_file *trace = &import->trace;
    if (trace->damage_count > 0)
        profile_notice(import->profile, NOTICE_WARNING,
                       "%s: the trace is damaged, first at byte %" PRIu64
                       ", so this report is partial. Copy the file again, or run the program again.",
                       trace->path, trace->first_damage_at);
    warn_of_ending(import);
    if (trace->since.path && import->run->sampling.without_hooks)
        profile_notice(import->profile, NOTICE_WARNING,
                       "%s: with --since, a build without hooks lacks the time that yields no samples, as in "
                       "the kernel.",
                       trace->path);
    if (import->run->truncated_calls > 0)
        warn_of_truncation(import);

    uint64_t unmatched_exits = 0;
    for (const struct thread_entry *thread = trace->threads.first; thread; thread = thread->entry.next)
        unmatched_exits = saturating_add(unmatched_exits, thread->record.unmatched_exits);
    warn_of_count(import, trace->header.lost_calls, "calls that could not be recorded, and are in no count");
    warn_of_count(import, trace->header.early_calls,
                  "calls made before recording could start, as by ifunc resolvers, that are in no count");
    warn_of_count(
        import, unmatched_exits,
        "returns that matched no open call, as after a stack switch that iflame did not see, which can "
        "blur paths and times");
}
