#include "post/read/recorded/since.h"

#include "post/read/recorded/heap/heap.h"
#include "post/read/stored.h"
#include "post/support/numbers.h"

#include <inttypes.h>

/* One thread, in the trace and in the snapshot. */
struct thread_pair {
    struct thread_entry *entry;
    struct thread_import later, earlier;
    uint64_t earlier_wait; /* the ticks of the wait that it was in at the snapshot */
    bool is_in_same_wait;  /* it has not run since */
    struct map open_nodes; /* the refs of those with a call open at the snapshot */
};

static void subtract(uint64_t *value, uint64_t earlier)
{
    *value = saturating_subtract(*value, earlier);
}

/* The trace owns these bytes, and the record is known to hold the place. */
static void overwrite(struct cursor bytes, uint64_t at, const void *value, size_t size)
{
    memcpy((uint8_t *)(uintptr_t)bytes.at + at, value, size);
}

/* Takes `earlier` from a sum of finished stretches. What is left of it lay in the stretch that is running,
 * whose start it moves. */
static void subtract_stretches(uint64_t *finished, uint64_t *start, uint64_t earlier, bool is_running)
{
    if (is_running)
        *start = saturating_add(*start, saturating_subtract(earlier, *finished));
    subtract(finished, earlier);
}

static void subtract_times(const struct thread_pair *pair, struct trace_node_details *details,
                           const struct slot *earlier)
{
    const struct trace_node_details *before = &earlier->details;
    uint64_t waited = before->timed_wait_ticks;
    if (before->running_since) {
        waited = saturating_add(
            waited, saturating_subtract(pair->earlier.record->waited_ticks, before->waited_before));
        waited = saturating_add(waited, pair->is_in_same_wait ? 0 : pair->earlier_wait);
    }
    bool is_running = details->running_since != 0;
    subtract_stretches(&details->timed_wait_ticks, &details->waited_before, waited, is_running);
    subtract_stretches(&details->timed_ticks, &details->running_since,
                       saturating_add(before->timed_ticks, running_ticks(&pair->earlier, earlier)),
                       is_running);
    if (details->truncated_ticks != TRACE_UNTIMED_TRUNCATION)
        subtract(&details->truncated_ticks, before->truncated_ticks);
    /* Only their ratio is used. With no timed call since, the earlier ones are the best guide. */
    if (details->estimated_calls > before->estimated_calls) {
        subtract(&details->estimated_calls, before->estimated_calls);
        subtract(&details->estimated_ticks, before->estimated_ticks);
    }
}

static void subtract_counts(struct slot *slot, const struct slot *earlier)
{
    subtract(&slot->node.entries, earlier->node.entries);
    subtract(&slot->node.exits, earlier->node.exits);
    subtract(&slot->details.jumps, earlier->details.jumps);
    subtract(&slot->details.folded, earlier->details.folded);
    subtract(&slot->details.timed_calls, earlier->details.timed_calls);
    /* The jumps that left these may have been before the snapshot. */
    uint64_t old_jumps = least_number(slot->details.jumps, earlier->undecided);
    slot->details.jumps -= old_jumps;
    slot->details.adopted = (int64_t)((uint64_t)slot->details.adopted - (uint64_t)earlier->details.adopted +
                                      open_calls(earlier) - old_jumps);
}

static void subtract_nodes(struct thread_pair *pair, struct nodes_entry *nodes,
                           const struct nodes_entry *earlier_nodes)
{
    const struct trace_nodes *record = &nodes->record;
    struct arena *arena = &pair->later.import->trace.arena;
    nodes->cuts = arena_allocate(arena, record->capacity, sizeof(*nodes->cuts));
    for (uint32_t i = 0; i < record->capacity && i < earlier_nodes->record.capacity; i++) {
        struct slot slot, earlier;
        if (!read_slot(nodes, i, &slot) || !read_slot(earlier_nodes, i, &earlier))
            continue;
        if (open_calls(&earlier))
            map_intern(&pair->open_nodes, (nodes->offset + node_offset(record, i)) / TRACE_ALIGNMENT, 0);
        subtract_counts(&slot, &earlier);
        subtract_times(pair, &slot.details, &earlier);
        nodes->cuts[i].earlier_calls = saturating_subtract(earlier.node.entries, earlier.details.folded);
        nodes->cuts[i].longest_unknown =
            subtract_histogram(&slot.details.histogram, &earlier.details.histogram);
        nodes->slots[i] = pack_slot(arena, &slot, SLOT_WHOLE);
    }
}

static uint64_t site_offset(const struct sites_entry *sites, uint32_t index)
{
    return sites->record.sites_at + (uint64_t)index * sites->record.site_stride;
}

static bool read_site(const struct sites_entry *sites, uint32_t index, struct trace_site *site)
{
    return index < sites->record.capacity &&
           cursor_peek(sites->bytes, site_offset(sites, index), site, sizeof(*site)) &&
           site->kind != TRACE_SITE_UNUSED;
}

static void subtract_sites(const struct sites_entry *sites, const struct sites_entry *earlier_sites)
{
    for (uint32_t i = 0; i < sites->record.capacity; i++) {
        struct trace_site site, earlier;
        if (!read_site(sites, i, &site) || !read_site(earlier_sites, i, &earlier))
            continue;
        subtract(&site.count, earlier.count);
        subtract(&site.ns, earlier.ns);
        overwrite(sites->bytes, site_offset(sites, i), &site, sizeof(site));
    }
}

/* A wait is stored whole when it ends. The one that spanned the snapshot is on the innermost path that was
 * open then and has waited for about as long since. */
static void shorten_spanning_wait(const struct thread_pair *pair)
{
    uint64_t ns = scale_number(pair->earlier_wait, trace_file_ns_per_tick(&pair->later.import->trace));
    struct trace_site site, best = {0};
    const struct sites_entry *best_sites = NULL;
    uint32_t best_index = 0;
    for (const struct sites_entry *sites = pair->entry->first_sites; ns && sites; sites = sites->next) {
        for (uint32_t i = 0; i < sites->record.capacity; i++) {
            if (read_site(sites, i, &site) && site.kind == TRACE_SITE_BLOCKED && site.ns >= ns / 2 &&
                site.parent >= best.parent &&
                (!site.parent || map_find(&pair->open_nodes, site.parent) != MAP_ABSENT)) {
                best = site;
                best_sites = sites;
                best_index = i;
            }
        }
    }
    subtract(&best.ns, ns);
    if (best_sites)
        overwrite(best_sites->bytes, site_offset(best_sites, best_index), &best, sizeof(best));
}

/* `paused_ticks` and `waited_ticks` stay, as open calls are measured against them. */
static void subtract_record(const struct thread_pair *pair)
{
    struct trace_thread *record = &pair->entry->record;
    const struct trace_thread *earlier = pair->earlier.record;
    if (pair->is_in_same_wait)
        record->open_wait_ticks = least_number(
            open_wait_ticks(&pair->later),
            saturating_subtract(pair->later.import->trace.end_ticks, pair->earlier.import->trace.end_ticks));
    record->unrecorded_ticks = saturating_add(
        record->unrecorded_ticks, saturating_subtract(earlier->paused_ticks, earlier->unrecorded_ticks));
    subtract(&record->unmatched_exits, earlier->unmatched_exits);
    subtract(&record->unplaced_wait_ticks, earlier->unplaced_wait_ticks);
    subtract(&record->lost_samples, earlier->lost_samples);
    /* The CPU clock of a running thread is not in a snapshot. */
    record->cpu_ns = earlier->running ? 0 : saturating_subtract(record->cpu_ns, earlier->cpu_ns);
}

static void subtract_thread(struct trace_import *import, struct thread_entry *entry,
                            struct trace_import *snapshot, const struct thread_entry *earlier)
{
    struct thread_pair pair = {
        .entry = entry,
        .later = {.import = import, .entry = entry, .record = &entry->record},
        .earlier = {.import = snapshot, .entry = earlier, .record = &earlier->record},
        .is_in_same_wait = entry->record.running &&
                           entry->record.waited_ticks == earlier->record.waited_ticks &&
                           saturating_subtract(entry->record.last_ticks, entry->record.paused_ticks) <=
                               saturating_subtract(snapshot->trace.end_ticks, earlier->record.paused_ticks),
    };
    pair.earlier_wait = thread_is_sampled(&pair.earlier) ? open_wait_ticks(&pair.earlier) : 0;
    struct nodes_entry *nodes = entry->first_nodes;
    for (const struct nodes_entry *old = earlier->first_nodes; nodes && old && nodes->offset == old->offset;
         nodes = nodes->next, old = old->next)
        subtract_nodes(&pair, nodes, old);
    const struct sites_entry *sites = entry->first_sites;
    for (const struct sites_entry *old = earlier->first_sites; sites && old && sites->offset == old->offset;
         sites = sites->next, old = old->next)
        subtract_sites(sites, old);
    if (!pair.is_in_same_wait)
        shorten_spanning_wait(&pair);
    subtract_record(&pair);
    map_deinit(&pair.open_nodes);
}

static void subtract_trace(struct trace_import *import, struct trace_import *snapshot)
{
    struct trace_file *trace = &import->trace;
    const struct trace_file *earlier = &snapshot->trace;
    struct thread_entry *thread = trace->threads.first;
    for (const struct thread_entry *old = earlier->threads.first; thread && old;
         thread = thread->entry.next, old = old->entry.next)
        subtract_thread(import, thread, snapshot, old);
    struct function_entry *function = trace->functions.first;
    for (const struct function_entry *old = earlier->functions.first; function && old;
         function = function->entry.next, old = old->entry.next) {
        subtract(&function->record.truncated_entries, old->record.truncated_entries);
        subtract(&function->record.truncated_exits, old->record.truncated_exits);
        subtract(&function->record.truncated_jumps, old->record.truncated_jumps);
    }
    for (size_t i = 0; i < COUNT_OF(trace->misuse.counts); i++)
        subtract(&trace->misuse.counts[i], earlier->misuse.counts[i]);
    subtract_heaps(trace, earlier);
    subtract(&trace->header.lost_calls, earlier->header.lost_calls);
    subtract(&trace->header.early_calls, earlier->header.early_calls);
    trace->since = (struct trace_cut){
        .path = earlier->path,
        .ticks = least_number(earlier->end_ticks, trace->end_ticks),
        .paused_ns = trace_switch_off_ns(earlier->header.pause_switch, trace_file_end_ns(earlier)),
    };
}

static uint64_t count_hooks(const struct trace_file *trace)
{
    uint64_t count = 0;
    struct slot slot;
    for (const struct thread_entry *thread = trace->threads.first; thread; thread = thread->entry.next)
        for (const struct nodes_entry *nodes = thread->first_nodes; nodes; nodes = nodes->next)
            for (uint32_t i = 0; i < nodes->record.capacity; i++)
                count += read_slot(nodes, i, &slot) ? slot.node.entries + slot.node.exits : 0;
    return count;
}

/* A process that was killed, or a plain copy, ends with its last sign of life, which may be before a
 * snapshot that it does contain. */
static bool is_later(const struct trace_file *snapshot, const struct trace_file *trace)
{
    if (snapshot->header.used > trace->header.used)
        return true;
    if (trace->live || trace->header.state != TRACE_STATE_RUNNING)
        return snapshot->end_ticks > trace->end_ticks;
    return count_hooks(snapshot) > count_hooks(trace);
}

static bool check_snapshot(const struct trace_file *snapshot, const struct trace_file *trace,
                           struct error *error)
{
    const struct trace_header *header = &snapshot->header;
    if (header->pid != trace->header.pid || header->start_unix_ns != trace->header.start_unix_ns ||
        header->start_ticks != trace->header.start_ticks)
        return fail(error, "--since needs a snapshot of the very process that wrote the input.",
                    "%s: this is of another run (process %" PRIu32 ") than %s (process %" PRIu32 ")",
                    snapshot->path, header->pid, trace->path, trace->header.pid);
    if (snapshot->live)
        return fail(error, "Save a snapshot with iflame-ctl snapshot, and name that after --since.",
                    "%s: this trace is still being written", snapshot->path);
    if (snapshot->damage_count > 0)
        return fail(error, "Copy the file again, or take another snapshot.",
                    "%s: the snapshot is damaged at byte %" PRIu64, snapshot->path,
                    snapshot->first_damage_at);
    if (is_later(snapshot, trace))
        return fail(error, "Name the earlier of the two after --since.", "%s: this is later than %s",
                    snapshot->path, trace->path);
    return true;
}

static bool check_format(struct input *input, struct error *error)
{
    input_unpack(input);
    struct cursor start = input_load(input, sizeof(struct trace_header));
    return (start.left > 0 && trace_format.recognizes(start)) ||
           fail(error, "Name a file that iflame-ctl snapshot or iflame_snapshot wrote.",
                "%s: this is not a snapshot of an iflame trace", input->path);
}

bool subtract_snapshot(struct trace_import *import, const char *snapshot_path, struct error *error)
{
    struct input input;
    struct trace_import snapshot = {0};
    bool done = stored_input_init(&input, snapshot_path, error) && check_format(&input, error) &&
                trace_file_init(&snapshot.trace, &input, SLOT_WHOLE, error) &&
                check_snapshot(&snapshot.trace, &import->trace, error);
    if (done)
        subtract_trace(import, &snapshot);
    trace_file_deinit(&snapshot.trace);
    input_deinit(&input);
    return done;
}
