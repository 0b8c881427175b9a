#include "post/read/recorded/paths/sites.h"

#include "post/read/recorded/paths/placement.h"
#include "post/support/numbers.h"

#include <math.h>
#include <stdlib.h>

/* For a thread with no samples, in a trace that does not give its rate. */
enum { USUAL_PERIOD_NS = 1000000 };

/* Any process has a stray sample as it starts or ends, which could outweigh a short run. */
enum { LEAST_OUTSIDE_NS = 10000000 };

struct site_cursor {
    const struct sites_entry *sites;
    uint32_t next;
    struct trace_site site;
    uint64_t offset;
};

/* Moves to the next site that is in use. Kinds from a later version are skipped. */
static bool next_site(struct site_cursor *cursor)
{
    for (; cursor->sites; cursor->sites = cursor->sites->next, cursor->next = 0) {
        const struct trace_sites *record = &cursor->sites->record;
        while (cursor->next < record->capacity) {
            uint64_t at = record->sites_at + (uint64_t)cursor->next++ * record->site_stride;
            cursor->offset = cursor->sites->offset + at;
            if (cursor_peek(cursor->sites->bytes, at, &cursor->site, sizeof(cursor->site)) &&
                cursor->site.kind != TRACE_SITE_UNUSED && cursor->site.kind <= TRACE_SITE_ROUGH)
                return true;
        }
    }
    return false;
}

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

static struct site_cursor sites_of(const struct thread_entry *thread)
{
    return (struct site_cursor){.sites = thread->record.samplers ? thread->first_sites : NULL};
}

static double outside_ns(const struct trace_file *trace)
{
    double ns = 0;
    for (const struct thread_entry *thread = trace->threads.first; thread; thread = thread->entry.next)
        for (struct site_cursor at = sites_of(thread); next_site(&at);)
            ns += at.site.kind == TRACE_SITE_SAMPLE && !at.site.parent ? (double)at.site.ns : 0;
    return ns;
}

void import_site_requests(struct trace_import *import)
{
    import->shows_outside_samples = outside_ns(&import->trace) >= LEAST_OUTSIDE_NS;
    for (const struct thread_entry *thread = import->trace.threads.first; thread; thread = thread->entry.next)
        for (struct site_cursor at = sites_of(thread); next_site(&at);)
            if ((at.site.kind == TRACE_SITE_SAMPLE || at.site.kind == TRACE_SITE_CALLER) &&
                !is_left_out(import, &at.site, at.site.parent == 0))
                import_request_place(import, at.site.code, at.site.address);
}

static const struct code_place *place_of(struct trace_import *import, const struct trace_site *site)
{
    return import_place(import, import_request_place(import, site->code, site->address));
}

static struct tally tally_of(const struct trace_site *site)
{
    return (struct tally){(double)site->count, (double)site->ns};
}

static struct sample_sizes sizes_of(struct tally samples)
{
    double us = samples.count > 0 ? samples.ns / 1e3 : 0;
    return (struct sample_sizes){whole_number(us), us > 0 ? whole_number(us * us / samples.count) : 0};
}

static struct path_share *share_to_fill(struct thread_import *thread, uint32_t path)
{
    use_path(thread, path);
    thread->has_sites = true;
    return &thread->shares[path];
}

static void add_line(struct thread_import *thread, struct placement placement, struct tally samples)
{
    uint32_t frame = frames_intern_line(&thread->import->profile->frames, placement.level->frame,
                                        placement.level->file, placement.level->line);
    thread->lines =
        grow(thread->lines, &thread->line_capacity, thread->line_count + 1, sizeof(*thread->lines));
    thread->lines[thread->line_count++] =
        (struct line_tally){placement.path, frame, samples, sizes_of(samples)};
}

static void add_profiler_samples(struct thread_import *thread, uint32_t path, struct tally samples)
{
    struct run_sampling *sampling = &thread->import->run->sampling;
    sampling->profiler_samples = saturating_add(sampling->profiler_samples, whole_number(samples.count));
    sampling->profiler_ns = saturating_add(sampling->profiler_ns, whole_number(samples.ns));
    tally_add(&thread->shares[thread->shares[path].owner].hooks, samples);
}

static void add_samples(struct placer *placer, uint32_t parent, const struct trace_site *site)
{
    struct thread_import *thread = placer->thread;
    struct trace_import *import = thread->import;
    static const struct code_place unknown;
    const struct code_place *place = site->kind == TRACE_SITE_ROUGH ? &unknown : place_of(import, site);
    if (place->in_profiler) {
        add_profiler_samples(thread, parent, tally_of(site));
        return;
    }
    struct placement placement = place_code(placer, parent, place);
    if (is_root(thread, placement.path))
        placement.path = place_marker(placer, placement.path, "[unknown]");
    thread->paths[placement.path].hides_brief_calls |= !place->knows_inlining;
    struct tally samples = tally_of(site);
    if (place->is_counting) {
        add_profiler_samples(thread, placement.path, samples);
        samples = (struct tally){0, samples.ns * OVERLAPPED_SHARE};
        thread->shares[placement.path].overlapped_ns += samples.ns;
    }
    struct path_share *share = share_to_fill(thread, placement.path);
    tally_add(&share->program, samples);
    share->sizes.us = saturating_add(share->sizes.us, sizes_of(samples).us);
    share->sizes.us_squared = saturating_add(share->sizes.us_squared, sizes_of(samples).us_squared);
    import->run->sampling.samples =
        saturating_add(import->run->sampling.samples, whole_number(samples.count));
    if (import->reader->options.lines && placement.level && placement.level->line)
        add_line(thread, placement, samples);
}

static void add_wait(struct placer *placer, uint32_t path, bool blocked, double ns)
{
    if (ns <= 0)
        return;
    if (is_root(placer->thread, path))
        path = place_marker(placer, path, blocked ? "[blocked]" : "[preempted]");
    struct path_share *share = share_to_fill(placer->thread, path);
    *(blocked ? &share->blocked_ns : &share->preempted_ns) += ns;
}

/* Returns the path for the sites below this one. */
static uint32_t add_site(struct placer *placer, uint32_t parent, const struct trace_site *site)
{
    if (site->kind == TRACE_SITE_LOST_CHAIN)
        return place_marker(placer, parent, "[incomplete stack]");
    if (site->kind == TRACE_SITE_TRUNCATED)
        return place_truncated(
            placer, parent,
            trace_file_entry(&placer->thread->import->trace, site->code, TRACE_RECORD_FUNCTION));
    if (site->kind == TRACE_SITE_CALLER) {
        const struct code_place *place = place_of(placer->thread->import, site);
        return place->in_profiler ? parent : place_code(placer, parent, place).path;
    }
    if (site->kind == TRACE_SITE_PROFILER)
        add_profiler_samples(placer->thread, parent, tally_of(site));
    else if (site->kind == TRACE_SITE_BLOCKED || site->kind == TRACE_SITE_PREEMPTED)
        add_wait(placer, parent, site->kind == TRACE_SITE_BLOCKED, (double)site->ns);
    else if (site->count > 0)
        add_samples(placer, parent, site);
    return parent;
}

static void read_site(struct placer *placer, const struct site_cursor *cursor)
{
    struct thread_import *thread = placer->thread;
    struct trace_import *import = thread->import;
    const struct trace_site *site = &cursor->site;
    uint32_t parent = site->parent ? find_path(thread, site->parent) : 0;
    if (parent == MAP_ABSENT) {
        /* In a live trace, this site was made after what it refers to had been read. */
        if (!import->trace.in_flux)
            trace_file_note_damage(&import->trace, cursor->offset);
    } else if (!is_left_out(import, site, is_root(thread, parent))) {
        map_intern(&thread->site_paths, cursor->offset / TRACE_ALIGNMENT, add_site(placer, parent, site));
    } else if (site->kind == TRACE_SITE_SAMPLE || site->kind == TRACE_SITE_ROUGH) {
        struct run_sampling *sampling = &import->run->sampling;
        sampling->outside_samples = saturating_add(sampling->outside_samples, site->count);
    }
}

static void add_open_wait(struct placer *placer)
{
    const struct thread_import *thread = placer->thread;
    uint32_t top = 0;
    while (thread->paths[top].open_child)
        top = thread->paths[top].open_child;
    double ns = round((double)open_wait_ticks(thread) * trace_file_ns_per_tick(&thread->import->trace));
    if (ns > 0 && thread->paths[top].may_be_in_callee)
        top = place_marker(placer, top, "[incomplete stack]");
    if (top || placer->whole_chains)
        add_wait(placer, top, true, ns);
}

void read_sites(struct thread_import *thread)
{
    struct placer placer;
    placer_init(&placer, thread, shows_whole_stacks(&thread->import->trace.header));
    struct site_cursor cursor = {.sites = thread->entry->first_sites};
    while (next_site(&cursor))
        read_site(&placer, &cursor);
    add_open_wait(&placer);
    placer_deinit(&placer);
}

double sample_period_ns(const struct thread_import *thread)
{
    struct tally all = {0};
    for (uint32_t i = 0; i < thread->count; i++) {
        tally_add(&all, thread->shares[i].program);
        tally_add(&all, thread->shares[i].hooks);
        all.ns -= thread->shares[i].overlapped_ns;
    }
    if (all.count > 0 && all.ns > 0)
        return all.ns / all.count;
    uint32_t hz = thread->import->trace.header.sample_hz;
    return hz ? 1e9 / hz : USUAL_PERIOD_NS;
}
