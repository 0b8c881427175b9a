#include "post/read/recorded/trace.h"

#include "post/read/recorded/heap/heap.h"
#include "post/read/recorded/naming/places.h"
#include "post/read/recorded/since.h"
#include "post/read/stored.h"

#include <inttypes.h>
#include <stdlib.h>

/* A thread's first part has its stack, but the calls may be open under any of its labels. */
static void mark_last_seen(struct thread *thread)
{
    for (struct thread *part = thread; thread->stack_depth && part; part = thread_next_part(part)) {
        uint32_t node = ROOT_NODE;
        for (uint32_t i = 0; i < thread->stack_depth && (i == 0 || node != ROOT_NODE); i++)
            node = tree_find_child(&part->tree, node, thread->stack[i]);
        if (part->tree.nodes[node].measures.values[METRIC_OPEN])
            part->tree.nodes[node].measures.marks |= MARK_LAST_SEEN;
    }
}

static bool import_trace(struct trace_import *import, struct error *error)
{
    const struct trace_file *trace = &import->trace;
    import->run = profile_add_run(import->profile, trace->path);
    import_run(import);
    import_facts(import);
    import_sampling(import);
    import_site_requests(import);
    import_frames(import);
    import_heaps(import);
    import_threads(import);
    finish_accounts(import);
    import->run->end_unknown = trace->header.state == TRACE_STATE_RUNNING && !trace->live;
    for (struct thread *thread = import->run->threads; thread && import->run->end_unknown;
         thread = thread->next)
        mark_last_seen(thread);
    if (trace->damage_count > 0 && !import->run->threads)
        return fail(error, "Copy the file again, or run the program again.",
                    "%s: the trace is damaged at byte %" PRIu64 ", and no calls can be read from it",
                    trace->path, trace->first_damage_at);
    import_command(import);
    import_warnings(import);
    import_misuse_warnings(import);
    import_sampling_warnings(import);
    import_cpu_time(import);
    return true;
}

static bool read_trace(struct reader *reader, struct input *input, struct profile *profile,
                       struct error *error)
{
    struct trace_import import = {.reader = reader, .profile = profile};
    bool shows_single_calls = !reader->options.without_durations || reader->options.timeline != TIMELINE_NONE;
    enum slot_extent extent = shows_single_calls ? SLOT_WHOLE : SLOT_WITHOUT_SINGLE_CALLS;
    bool done = trace_file_init(&import.trace, input, extent, error) &&
                (!reader->snapshot || subtract_snapshot(&import, reader->snapshot, error)) &&
                import_trace(&import, error);
    trace_file_deinit(&import.trace);
    free(import.frames);
    places_destroy(import.places);
    return done;
}

const struct format trace_format = {starts_like_trace, read_trace};
