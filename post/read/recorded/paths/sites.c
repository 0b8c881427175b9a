/* Puts what the sampler found on a thread's paths. The runtime adds that up in *sites*. Each lies below a
 * node or another site, and stands for the samples at one address, an unwound frame, or waits. */
#include "post/read/recorded/paths/paths.h"

#include "post/model/paths/openmp.h"
#include "post/read/recorded/paths/history.h"
#include "post/read/recorded/paths/placement.h"

#include <math.h>

/* Any process has a stray sample as it starts or ends, which could outweigh a short run. */
enum { LEAST_OUTSIDE_NS = 10000000 };

static bool shows_whole_stacks(const struct trace_header *header)
{
    return header->flags & TRACE_FLAG_NO_HOOKS || header->unwind != TRACE_UNWIND_OFF;
}

/* Waits outside every call are those of idle threads, which would dwarf the rest. */
static bool is_left_out(const struct trace_import *import, const struct trace_site *site, bool is_at_root)
{
    if (!is_at_root || site->kind == TRACE_SITE_PROFILER || shows_whole_stacks(&import->trace.header))
        return false;
    return site->kind != TRACE_SITE_SAMPLE || !import->shows_outside_samples;
}

static double outside_ns(const struct trace_file *trace)
{
    double ns = 0;
    FOR_EACH_ENTRY (thread_entry, thread, trace->threads)
        for (size_t i = 0; i < thread->site_count; i++)
            if (thread->sites[i].record.kind == TRACE_SITE_SAMPLE && !thread->sites[i].record.parent)
                ns += (double)thread->sites[i].record.ns;
    return ns;
}

static bool has_target(const struct trace_site *site)
{
    return site->kind == TRACE_SITE_BLOCKED && site->address;
}

/* An uncounted function has a layout if counted ones are inlined into it. It is then called a *host* here.
 * Returns the number of its place, or MAP_ABSENT for any other layout. */
static uint32_t request_host(struct trace_import *import, const struct layout_entry *layout)
{
    const struct module_entry *module =
        layout->frames[0].function || layout->is_outlined ? NULL : module_of_layout(layout);
    return module ? request_place(import, module->entry.ref, layout->record.code) : MAP_ABSENT;
}

void request_sampled_places(struct trace_import *import)
{
    const struct trace_file *trace = &import->trace;
    import->shows_outside_samples = outside_ns(trace) >= LEAST_OUTSIDE_NS;
    FOR_EACH_ENTRY (layout_entry, layout, trace->layouts)
        request_host(import, layout);
    FOR_EACH_ENTRY (thread_entry, thread, trace->threads) {
        for (size_t i = 0; i < thread->site_count; i++) {
            const struct trace_site *site = &thread->sites[i].record;
            if ((site->kind == TRACE_SITE_SAMPLE || site->kind == TRACE_SITE_CALLER || has_target(site)) &&
                !is_left_out(import, site, site->parent == 0))
                request_place(import, site->code, site->address);
        }
    }
}

static const struct code_place *place_of(struct trace_import *import, const struct trace_site *site)
{
    uint32_t number = request_place(import, site->code, site->address);
    return &import->places[number];
}

static struct tally tally_of(const struct trace_site *site)
{
    return (struct tally){(double)site->count, (double)site->ns};
}

static struct path_share *share_to_fill(struct thread_import *thread, uint32_t path)
{
    use_path(thread, path);
    thread->has_sites = true;
    return &thread->shares[path];
}

static void note_placed(struct placer *placer, uint32_t path, uint32_t line, enum spell_kind kind, double ns)
{
    struct thread_import *thread = placer->thread;
    placer->site.path = path;
    placer->site.line = line;
    placer->site.kind = kind;
    placer->site.ns = ns;
    if (thread->import->reader->options.site_trees)
        APPEND_TO(thread->placed, thread->placed_count, thread->placed_capacity, placer->site);
}

/* Returns the line's frame. */
static uint32_t add_line(struct thread_import *thread, struct placement placement, struct tally samples)
{
    uint32_t frame = frames_intern_line(&thread->import->profile->frames, placement.level->frame,
                                        placement.level->file, placement.level->line);
    APPEND_TO(thread->lines, thread->line_count, thread->line_capacity,
              (struct line_tally){placement.path, frame, .samples = samples});
    return frame;
}

static void add_profiler_samples(struct thread_import *thread, uint32_t path, struct tally samples)
{
    struct run_sampling *sampling = &thread->import->run->sampling;
    saturating_add_to(&sampling->profiler_samples, whole_number(samples.count));
    saturating_add_to(&sampling->profiler_ns, whole_number(samples.ns));
    tally_add(&thread->shares[thread->shares[path].counted_path].hooks, samples);
    if (thread->import->reader->options.raw_times)
        place_spells(thread, thread->shares[path].counted_path, ROOT_FRAME, SPELL_RUNNING);
}

/* The uncounted function that one of the trace's calls leads to, or ROOT_FRAME. */
static uint32_t callee_of(const struct thread_import *thread, uint32_t call)
{
    return call == MAP_ABSENT ? ROOT_FRAME : thread->import->library_frames[call];
}

/* ROOT_FRAME unless the layout is a host's, and that has a name. */
static uint32_t host_of(struct trace_import *import, const struct layout_entry *layout)
{
    uint32_t number = request_host(import, layout);
    const struct code_place *place = number == MAP_ABSENT ? NULL : &import->places[number];
    return place && place->depth > 0 && place->levels ? place->levels->frame : ROOT_FRAME;
}

/* The host that makes a call in its own code, or ROOT_FRAME. The runtime has that call on its caller's path.
 */
static uint32_t host_of_call(const struct placer *placer, uint32_t index)
{
    struct trace_import *import = placer->thread->import;
    const struct call_entry *call = index == MAP_ABSENT ? NULL : &import->trace.calls[index];
    uint32_t host = call && call->record.frame == 0 ? host_of(import, call->layout) : ROOT_FRAME;
    return map_has(&placer->counted, host) ? ROOT_FRAME : host;
}

static uint32_t add_samples(struct placer *placer, uint32_t parent, const struct site_entry *entry)
{
    const struct trace_site *site = &entry->record;
    struct thread_import *thread = placer->thread;
    struct trace_import *import = thread->import;
    static const struct code_place unknown;
    const struct code_place *place = site->kind == TRACE_SITE_ROUGH ? &unknown : place_of(import, site);
    if (place->in_profiler) {
        add_profiler_samples(thread, parent, tally_of(site));
        return parent;
    }
    uint32_t callee = callee_of(thread, entry->call), host = host_of_call(placer, entry->call);
    if (place->depth == 0 || !place->levels || is_root(thread, parent))
        host = ROOT_FRAME;
    else if (host != ROOT_FRAME && place->levels->frame == host)
        callee = host = ROOT_FRAME;
    struct placement placement =
        is_root(thread, parent) && thread_serves_teams(thread)
            ? (struct placement){.path = place_marker(placer, parent, IDLE_TEAM_NAME)}
            : place_code(placer, place_callee(placer, parent, host), callee, place);
    if (is_root(thread, placement.path))
        placement.path = place_marker(placer, placement.path, "[unknown]");
    thread->paths[placement.path].hides_brief_calls |= !place->knows_inlining;
    struct tally samples = tally_of(site);
    if (place->is_counting) {
        add_profiler_samples(thread, placement.path, samples);
        samples = (struct tally){0, samples.ns * OVERLAPPED_SHARE};
        thread->shares[placement.path].overlapped_ns += samples.ns;
    }
    share_add_samples(share_to_fill(thread, placement.path), samples);
    saturating_add_to(&import->run->sampling.samples, whole_number(samples.count));
    uint32_t line = ROOT_FRAME;
    if (import->reader->options.lines && placement.level && placement.level->line)
        line = add_line(thread, placement, samples);
    if (place->is_counting)
        place_counting_spells(thread, placement.path, line);
    else
        place_spells(thread, placement.path, line, SPELL_RUNNING);
    placer->site.place = place;
    note_placed(placer, placement.path, line, SPELL_RUNNING, samples.ns);
    return placement.path;
}

/* `line` is the frame of the line that waited, or ROOT_FRAME. */
static void add_wait(struct placer *placer, uint32_t path, uint32_t line, bool blocked, double ns)
{
    if (ns <= 0)
        return;
    if (is_root(placer->thread, path))
        path = place_marker(placer, path, blocked ? "[blocked]" : "[preempted]");
    struct path_share *share = share_to_fill(placer->thread, path);
    *(blocked ? &share->blocked_ns : &share->preempted_ns) += ns;
    enum spell_kind kind = blocked ? SPELL_BLOCKED : SPELL_PREEMPTED;
    place_spells(placer->thread, path, line, kind);
    note_placed(placer, path, line, kind, ns);
}

/* ROOT_FRAME if it is unknown. `top` is the frame of the path that has made the call. */
static uint32_t line_of_call(const struct trace_import *import, const struct call_entry *call, uint32_t top)
{
    uint32_t caller = caller_frame(import, call, top);
    if (caller == ROOT_FRAME || !call->record.line)
        return ROOT_FRAME;
    return frames_intern_line(&import->profile->frames, caller, call->file, call->record.line);
}

static uint32_t callee_of_wait(const struct placer *placer, const struct site_entry *site)
{
    if (!has_target(&site->record))
        return callee_of(placer->thread, site->call);
    const struct code_place *target = place_of(placer->thread->import, &site->record);
    bool is_named = target->depth > 0 && target->levels && !target->is_unknown && !target->in_profiler;
    return is_named && !map_has(&placer->counted, target->levels->frame) ? target->levels->frame : ROOT_FRAME;
}

static uint32_t add_blocked_time(struct placer *placer, uint32_t parent, uint32_t call_index, uint32_t callee,
                                 double ns)
{
    struct thread_import *thread = placer->thread;
    const struct trace_import *import = thread->import;
    if (is_root(thread, parent) || call_index == MAP_ABSENT)
        callee = ROOT_FRAME;
    else
        parent = place_callee(placer, parent, host_of_call(placer, call_index));
    uint32_t path = place_callee(placer, parent, callee);
    bool has_line = callee != ROOT_FRAME && import->reader->options.lines && ns > 0;
    uint32_t line = has_line
                        ? line_of_call(import, &import->trace.calls[call_index], thread->paths[parent].frame)
                        : ROOT_FRAME;
    add_wait(placer, path, line, true, ns);
    if (line != ROOT_FRAME)
        APPEND_TO(thread->lines, thread->line_count, thread->line_capacity,
                  (struct line_tally){path, line, .blocked_ns = ns});
    return path;
}

/* Outside every call, a top-level call's clock has the time already, unless the thread's flag says that it is
 * a call of its own. */
static uint32_t add_truncated_call(struct placer *placer, uint32_t parent, const struct trace_site *site)
{
    const struct thread_import *thread = placer->thread;
    if (is_root(thread, parent) && !(thread->entry->record.flags & TRACE_THREAD_TRUNCATED_AT_TOP))
        return parent;
    return place_truncated(placer, parent,
                           trace_file_entry(&thread->import->trace, site->code, TRACE_RECORD_FUNCTION));
}

/* Returns the path that has the site's time, or that is for the sites below it. */
static uint32_t add_site(struct placer *placer, uint32_t parent, const struct site_entry *entry)
{
    const struct trace_site *site = &entry->record;
    if (site->kind == TRACE_SITE_LOST_CHAIN)
        return place_marker(placer, parent, "[incomplete stack]");
    if (site->kind == TRACE_SITE_TRUNCATED)
        return add_truncated_call(placer, parent, site);
    if (site->kind == TRACE_SITE_CALLER) {
        const struct code_place *place = place_of(placer->thread->import, site);
        return place->in_profiler ? parent : place_code(placer, parent, ROOT_FRAME, place).path;
    }
    if (site->kind == TRACE_SITE_PROFILER)
        add_profiler_samples(placer->thread, parent, tally_of(site));
    else if (site->kind == TRACE_SITE_BLOCKED)
        return add_blocked_time(placer, parent, entry->call, callee_of_wait(placer, entry), (double)site->ns);
    else if (site->kind == TRACE_SITE_PREEMPTED)
        add_wait(placer, parent, ROOT_FRAME, false, (double)site->ns);
    else if (site->count > 0)
        return add_samples(placer, parent, entry);
    return parent;
}

static void read_site(struct placer *placer, const struct site_entry *entry)
{
    struct thread_import *thread = placer->thread;
    struct trace_import *import = thread->import;
    const struct trace_site *site = &entry->record;
    uint32_t parent = find_path(thread, site->parent);
    if (parent == MAP_ABSENT) {
        trace_file_note_mismatch(&import->trace, entry->ref);
    } else if (site->kind == TRACE_SITE_TRUNCATED || !is_left_out(import, site, is_root(thread, parent))) {
        thread->site = entry->ref;
        placer->site =
            (struct placed_site){entry, .call = entry->call, .top = thread->shares[parent].counted_path};
        map_intern(&thread->site_paths, entry->ref, add_site(placer, parent, entry));
        thread->site = 0;
    } else if (site->kind == TRACE_SITE_SAMPLE || site->kind == TRACE_SITE_ROUGH) {
        struct run_sampling *sampling = &import->run->sampling;
        saturating_add_to(&sampling->outside_samples, site->count);
    }
}

/* The call that an open path is making, or MAP_ABSENT. The path's blocks may disagree after a jump. */
static uint32_t last_call_of(const struct thread_import *thread, uint32_t path)
{
    uint32_t found = MAP_ABSENT;
    for (size_t i = 0; i < thread->entry->call_count_count; i++) {
        const struct call_count *count = &thread->entry->call_counts[i];
        if (!count->is_last || count->node == MAP_ABSENT || thread->node_paths[count->node] != path)
            continue;
        if (found != MAP_ABSENT && callee_of(thread, found) != callee_of(thread, count->call))
            return MAP_ABSENT;
        found = count->call;
    }
    return found;
}

static void add_open_wait(struct placer *placer)
{
    const struct thread_import *thread = placer->thread;
    uint32_t top = innermost_open_path(thread);
    double ns = round((double)thread->open_wait_ticks * ns_per_tick(&thread->import->trace));
    if (ns > 0 && thread->paths[top].may_be_in_callee)
        top = place_marker(placer, top, "[incomplete stack]");
    uint32_t call = ns > 0 ? last_call_of(thread, top) : MAP_ABSENT;
    placer->site = (struct placed_site){.call = call, .top = top};
    if (top || placer->whole_chains)
        placer->thread->open_wait_path = add_blocked_time(placer, top, call, callee_of(thread, call), ns);
}

void read_sites(struct thread_import *thread)
{
    SCOPED(placer_deinit) struct placer placer;
    placer_init(&placer, thread, shows_whole_stacks(&thread->import->trace.header));
    for (size_t i = 0; i < thread->entry->site_count; i++)
        read_site(&placer, &thread->entry->sites[i]);
    add_open_wait(&placer);
}
