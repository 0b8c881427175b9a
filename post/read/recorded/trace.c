#include "post/read/recorded/trace.h"

#include "post/read/recorded/file/load.h"
#include "post/read/recorded/heap/heap.h"
#include "post/read/recorded/locks/locks.h"
#include "post/read/recorded/naming/frames.h"
#include "post/read/recorded/paths/history.h"
#include "post/read/recorded/paths/paths.h"
#include "post/read/recorded/run/run.h"
#include "post/read/recorded/since.h"
#include "post/read/recorded/trees/trees.h"
#include "post/read/stored.h"

#include <inttypes.h>

static bool import_trace(struct trace_import *import, struct error *error)
{
    const struct trace_file *trace = &import->trace;
    import->run = profile_add_run(import->profile, trace->path);
    import_facts(import);
    import_properties(import);
    request_sampled_places(import);
    import_frames(import);
    warn_of_generated_code(import);
    import_heaps(import);
    import_history(import);
    import_locks(import);
    import_threads(import);
    finish_accounts(import);
    finish_locks(import);
    if (trace->damage_count > 0 && !import->run->threads)
        return fail(error, "Copy the file again, or run the program again.",
                    "%s: the trace is damaged at byte %" PRIu64 ", and no calls can be read from it",
                    trace->path, trace->first_damage_at);
    import_command(import);
    warn_of_missing_calls(import);
    warn_of_misuse(import);
    check_sample_quality(import);
    return true;
}

static bool read_trace(struct reader *reader, struct input *input, struct profile *profile,
                       struct error *error)
{
    SCOPED(trace_import_deinit) struct trace_import import = {.reader = reader, .profile = profile};
    bool shows_single_calls = !reader->options.without_durations || reader->options.timeline != TIMELINE_NONE;
    enum slot_extent extent = shows_single_calls ? SLOT_WHOLE : SLOT_WITHOUT_SINGLE_CALLS;
    return trace_file_init(&import.trace, input, extent, error) &&
           (!reader->snapshot || subtract_snapshot(&import.trace, reader->snapshot, error)) &&
           import_trace(&import, error);
}

const struct format trace_format = {starts_like_trace, read_trace};
