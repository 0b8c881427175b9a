/* Notices for what a trace lacks. */
#include "post/read/recorded/run/run.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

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

/* Of those that end a process. glibc has had sigabbrev_np only since 2.32. */
static const char *name_of_signal(uint32_t number)
{
#define NAME(name) [SIG##name] = #name
    static const char *const names[] = {
        NAME(HUP),  NAME(INT),    NAME(QUIT), NAME(ILL),  NAME(TRAP), NAME(ABRT), NAME(BUS),  NAME(FPE),
        NAME(KILL), NAME(USR1),   NAME(SEGV), NAME(USR2), NAME(PIPE), NAME(ALRM), NAME(TERM), NAME(XCPU),
        NAME(XFSZ), NAME(VTALRM), NAME(PROF), NAME(POLL), NAME(PWR),  NAME(SYS)};
#undef NAME
    return number < COUNT_OF(names) ? names[number] : NULL;
}

static const char *describe_ending(const struct trace_import *import)
{
    const struct trace_header *header = &import->trace.header;
    const char *signal_name = name_of_signal(header->end_signal);
    if (header->state == TRACE_STATE_RUNNING && import->run->ending == RUN_ENDING_UNKNOWN)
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

static void warn_of_count(const struct trace_import *import, uint64_t count, const char *what)
{
    if (count > 0)
        profile_notice(import->profile, NOTICE_WARNING, "%s: %s: %s.", import->trace.path, what,
                       format_count(count).text);
}

void warn_of_missing_calls(const struct trace_import *import)
{
    const struct trace_file *trace = &import->trace;
    if (trace->damage_count > 0)
        profile_notice(import->profile, NOTICE_WARNING,
                       "%s: the trace is damaged, first at byte %" PRIu64
                       ", so this report is partial. Copy the file again, or run the program again.",
                       trace->path, trace->first_damage_at);
    const char *ending = describe_ending(import);
    if (ending)
        profile_notice(import->profile, import->run->ending == RUN_EXECUTED ? NOTICE_HINT : NOTICE_WARNING,
                       "%s: process %" PRIu32 " %s", import->run->input, import->run->pid, ending);
    if (trace->since.path && import->run->sampling.without_hooks)
        profile_notice(import->profile, NOTICE_WARNING,
                       "%s: with --since, a build without hooks lacks the time that yields no samples, as in "
                       "the kernel.",
                       trace->path);
    if (import->run->truncated_calls > 0)
        warn_of_truncation(import);

    uint64_t unmatched_exits = 0;
    FOR_EACH_ENTRY (thread_entry, thread, trace->threads)
        saturating_add_to(&unmatched_exits, thread->record.unmatched_exits);
    warn_of_count(import, trace->header.lost_calls, "calls that could not be recorded, and are in no count");
    warn_of_count(import, trace->header.early_calls,
                  "calls made before recording could start, as by ifunc resolvers, that are in no count");
    warn_of_count(
        import, unmatched_exits,
        "returns that matched no open call, as after a stack switch that iflame did not see, which can "
        "blur paths and times");
}

/* The value is a count, a space and the first line. */
static void warn_of_malformed_lines(const struct trace_import *import, const char *value)
{
    char *line;
    unsigned long long count = strtoull(value, &line, 10);
    profile_notice(import->profile, NOTICE_WARNING,
                   "%s: skipped %llu malformed line%s of /tmp/perf-%u.map, %s \"%s\". A line must be "
                   "\"START SIZE NAME\", with both numbers in hexadecimal.",
                   import->trace.path, count, plural(count), import->trace.header.pid,
                   count == 1 ? "which is" : "of which the first is", line + (*line == ' '));
}

void warn_of_generated_code(const struct trace_import *import)
{
    const struct trace_file *trace = &import->trace;
    const char *value = trace_file_property(trace, "jit-malformed");
    if (value)
        warn_of_malformed_lines(import, value);
    if ((value = trace_file_property(trace, "jit-refused")))
        profile_notice(import->profile, NOTICE_WARNING,
                       "%s: %s was not read, because it was not a regular file of the process's own user. "
                       "Remove it and run the program again.",
                       trace->path, value);
    if ((value = trace_file_property(trace, "jit-damaged")))
        profile_notice(import->profile, NOTICE_WARNING,
                       "%s: %s is damaged or is no jitdump file, so some generated code has no name.",
                       trace->path, value);
    if (trace_file_property(trace, "jit-overflow"))
        profile_notice(
            import->profile, NOTICE_WARNING,
            "%s: there was no room for the names of all generated code, so some may be missing, or be "
            "those of earlier code at the same address. Raise IFLAME_MAX_SIZE.",
            trace->path);
}
