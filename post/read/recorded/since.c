#include "post/read/recorded/since.h"

#include "post/model/heap.h"
#include "post/read/recorded/file/clock.h"
#include "post/read/recorded/file/histogram.h"
#include "post/read/recorded/file/load.h"
#include "post/read/recorded/heap/growth.h"
#include "post/read/recorded/locks/tallies.h"
#include "post/read/stored.h"

#include <inttypes.h>

/* One thread, in the trace and in the snapshot. */
struct thread_pair {
    struct trace_file *trace;
    struct thread_entry *later;
    const struct trace_file *snapshot;
    const struct thread_entry *earlier;
    uint64_t earlier_wait; /* the ticks of the wait that it was in at the snapshot */
    bool is_in_same_wait;  /* it has not run since */
};

static void subtract(uint64_t *value, uint64_t earlier)
{
    *value = saturating_subtract(*value, earlier);
}

/* A call runs in one stretch, or in several if it is suspended. This takes `earlier` from a sum of finished
 * stretches. What is left of it lay in the stretch that is running, whose start it moves. */
static void subtract_stretches(uint64_t *finished, uint64_t *start, uint64_t earlier, bool is_running)
{
    if (is_running)
        saturating_add_to(start, saturating_subtract(earlier, *finished));
    subtract(finished, earlier);
}

static void subtract_times(const struct thread_pair *pair, struct trace_node_details *details,
                           const struct slot *earlier)
{
    const struct trace_node_details *before = &earlier->details;
    uint64_t waited = before->timed_wait_ticks;
    if (before->running_since) {
        saturating_add_to(&waited,
                          saturating_subtract(pair->earlier->record.waited_ticks, before->waited_before));
        saturating_add_to(&waited, pair->is_in_same_wait ? 0 : pair->earlier_wait);
    }
    bool is_running = details->running_since != 0;
    subtract_stretches(&details->timed_wait_ticks, &details->waited_before, waited, is_running);
    subtract_stretches(
        &details->timed_ticks, &details->running_since,
        saturating_add(before->timed_ticks, running_ticks(pair->snapshot, pair->earlier, earlier)),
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

/* The nodes that stand for one block's frames share its reference. */
static uint64_t node_key(const struct node_entry *node, const struct slot *slot)
{
    return pair_key(node->ref, slot->layout_frame);
}

static void subtract_nodes(struct thread_pair *pair)
{
    SCOPED(map_deinit) struct map earlier_nodes = {0};
    for (uint32_t i = 1; i < pair->earlier->node_count; i++) {
        const struct slot earlier = unpack_slot(pair->earlier->nodes[i].slot);
        map_intern(&earlier_nodes, node_key(&pair->earlier->nodes[i], &earlier), i);
    }
    for (uint32_t i = 1; i < pair->later->node_count; i++) {
        struct node_entry *node = &pair->later->nodes[i];
        struct slot slot = unpack_slot(node->slot);
        uint32_t index = map_find(&earlier_nodes, node_key(node, &slot));
        if (index == MAP_ABSENT)
            continue;
        const struct slot earlier = unpack_slot(pair->earlier->nodes[index].slot);
        subtract_counts(&slot, &earlier);
        subtract_times(pair, &slot.details, &earlier);
        slot.earlier_calls = saturating_subtract(earlier.node.entries, earlier.details.folded);
        slot.longest_unknown = subtract_histogram(&slot.details.histogram, &earlier.details.histogram);
        update_node(pair->trace, node, &slot);
    }
}

static void subtract_sites(struct site_entry *sites, size_t count, const struct site_entry *earlier,
                           size_t earlier_count)
{
    for (size_t i = 0, old = 0; i < count; i++) {
        struct site_entry *site = &sites[i];
        while (old < earlier_count && earlier[old].ref < site->ref)
            old++;
        if (old < earlier_count && earlier[old].ref == site->ref) {
            subtract(&site->record.count, earlier[old].record.count);
            subtract(&site->record.ns, earlier[old].record.ns);
        }
    }
}

static uint64_t key_of(const struct call_count *count)
{
    return pair_key(count->block, count->call);
}

static void subtract_call_counts(struct thread_entry *later, const struct thread_entry *earlier)
{
    size_t kept = 0;
    for (size_t i = 0, old = 0; i < later->call_count_count; i++) {
        struct call_count now = later->call_counts[i];
        for (; old < earlier->call_count_count && key_of(&earlier->call_counts[old]) <= key_of(&now); old++)
            if (key_of(&earlier->call_counts[old]) == key_of(&now))
                subtract(&now.count, earlier->call_counts[old].count);
        if (now.count || now.is_last)
            later->call_counts[kept++] = now;
    }
    later->call_count_count = kept;
}

static bool was_open(const struct thread_entry *earlier, trace_ref node)
{
    uint32_t index = find_node(earlier, node);
    if (index == 0 || index == MAP_ABSENT)
        return index == 0;
    const struct slot slot = unpack_slot(earlier->nodes[index].slot);
    return open_calls(&slot) > 0;
}

/* A wait is stored whole when it ends. The one that spanned the snapshot is on the innermost path that was
 * open then and has waited for about as long since. */
static void shorten_spanning_wait(struct thread_pair *pair)
{
    uint64_t ns = ticks_to_ns(pair->trace, pair->earlier_wait);
    struct trace_site *best = NULL;
    for (size_t i = 0; ns && i < pair->later->site_count; i++) {
        struct trace_site *site = &pair->later->sites[i].record;
        if (site->kind == TRACE_SITE_BLOCKED && site->ns >= ns / 2 &&
            (!best || site->parent >= best->parent) && was_open(pair->earlier, site->parent))
            best = site;
    }
    if (best)
        subtract(&best->ns, ns);
}

/* `stopped_ticks` and `waited_ticks` stay, as open calls are measured against them. */
static void subtract_record(struct thread_pair *pair)
{
    struct trace_thread *record = &pair->later->record;
    const struct trace_thread *earlier = &pair->earlier->record;
    if (pair->is_in_same_wait)
        record->open_wait_ticks =
            least_number(open_wait_ticks(pair->trace, pair->later),
                         saturating_subtract(pair->trace->end_ticks, pair->snapshot->end_ticks));
    saturating_add_to(&record->unrecorded_ticks,
                      saturating_subtract(earlier->stopped_ticks, earlier->unrecorded_ticks));
    subtract(&record->unmatched_exits, earlier->unmatched_exits);
    subtract(&record->unplaced_wait_ticks, earlier->unplaced_wait_ticks);
    subtract(&record->lost_samples, earlier->lost_samples);
    /* The CPU clock of a running thread is not in a snapshot. */
    record->cpu_ns = earlier->running ? 0 : saturating_subtract(record->cpu_ns, earlier->cpu_ns);
}

/* A greatest value that has not risen may have been reached at any earlier time. */
static void keep_if_risen(uint64_t *greatest, uint64_t earlier)
{
    if (earlier && *greatest <= earlier)
        *greatest = HEAP_UNKNOWN;
}

static void subtract_heap(struct heap_entry *heap, const struct heap_entry *earlier)
{
    struct trace_heap *record = &heap->record;
    keep_if_risen(&record->greatest_blocks, earlier->record.greatest_blocks);
    keep_if_risen(&record->greatest_bytes, earlier->record.greatest_bytes);
    subtract(&record->untracked_blocks, earlier->record.untracked_blocks);
    subtract(&record->untracked_bytes, earlier->record.untracked_bytes);
    subtract(&record->paused_allocations, earlier->record.paused_allocations);
    subtract(&record->unknown_frees, earlier->record.unknown_frees);
    subtract(&record->missed_frees, earlier->record.missed_frees);
    for (size_t i = 0; i < TRACE_SIZE_CLASSES; i++) {
        saturating_add_to(&heap->earlier_live_bytes, earlier->classes[i].live_bytes);
        subtract(&heap->classes[i].allocations, earlier->classes[i].allocations);
        subtract(&heap->classes[i].bytes, earlier->classes[i].bytes);
        keep_if_risen(&heap->classes[i].greatest_blocks, earlier->classes[i].greatest_blocks);
        keep_if_risen(&heap->classes[i].greatest_bytes, earlier->classes[i].greatest_bytes);
    }
}

static void subtract_thread(struct trace_file *trace, struct thread_entry *later,
                            const struct trace_file *snapshot, const struct thread_entry *earlier)
{
    struct thread_pair pair = {
        .trace = trace,
        .later = later,
        .snapshot = snapshot,
        .earlier = earlier,
        .earlier_wait = earlier->record.samplers ? open_wait_ticks(snapshot, earlier) : 0,
        .is_in_same_wait = later->record.running &&
                           later->record.waited_ticks == earlier->record.waited_ticks &&
                           saturating_subtract(later->record.last_ticks, later->record.stopped_ticks) <=
                               saturating_subtract(snapshot->end_ticks, earlier->record.stopped_ticks),
    };
    subtract_nodes(&pair);
    subtract_sites(later->sites, later->site_count, earlier->sites, earlier->site_count);
    subtract_sites(later->chain_sites, later->chain_site_count, earlier->chain_sites,
                   earlier->chain_site_count);
    subtract_call_counts(later, earlier);
    if (!pair.is_in_same_wait)
        shorten_spanning_wait(&pair);
    subtract_record(&pair);
}

static void subtract_trace(struct trace_file *trace, const struct trace_file *earlier)
{
    /* Accounts depend on what is known of their heaps' peaks, so those come first. */
    struct heap_entry *heap = trace->heaps.first;
    for (const struct heap_entry *old = earlier->heaps.first; heap && old;
         heap = heap->entry.next, old = old->entry.next)
        subtract_heap(heap, old);
    subtract_accounts(trace, earlier);
    subtract_locks(trace, earlier);
    struct thread_entry *thread = trace->threads.first;
    for (const struct thread_entry *old = earlier->threads.first; thread && old;
         thread = thread->entry.next, old = old->entry.next)
        subtract_thread(trace, thread, earlier, old);
    struct function_entry *function = trace->functions.first;
    for (const struct function_entry *old = earlier->functions.first; function && old;
         function = function->entry.next, old = old->entry.next) {
        subtract(&function->record.truncated_entries, old->record.truncated_entries);
        subtract(&function->record.truncated_exits, old->record.truncated_exits);
        subtract(&function->record.truncated_jumps, old->record.truncated_jumps);
        function->record.truncated_adopted =
            (int64_t)((uint64_t)function->record.truncated_adopted - (uint64_t)old->record.truncated_adopted);
    }
    for (size_t i = 0; i < COUNT_OF(trace->misuse.counts); i++)
        subtract(&trace->misuse.counts[i], earlier->misuse.counts[i]);
    subtract(&trace->header.lost_calls, earlier->header.lost_calls);
    subtract(&trace->header.early_calls, earlier->header.early_calls);
    trace->since = (struct trace_cut){
        .path = earlier->path,
        .ticks = least_number(earlier->end_ticks, trace->end_ticks),
        .paused_ns = trace_switch_off_ns(earlier->header.pause_switch, trace_end_ns(earlier)),
    };
}

static uint64_t count_entries_and_exits(const struct trace_file *trace)
{
    uint64_t count = 0;
    FOR_EACH_ENTRY (thread_entry, thread, trace->threads) {
        for (uint32_t i = 1; i < thread->node_count; i++) {
            const struct trace_node node = unpack_slot(thread->nodes[i].slot).node;
            count += node.entries + node.exits;
        }
    }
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
    return count_entries_and_exits(snapshot) > count_entries_and_exits(trace);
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
    return (start.left > 0 && starts_like_trace(start)) ||
           fail(error, "Name a file that iflame-ctl snapshot or iflame_snapshot wrote.",
                "%s: this is not a snapshot of an iflame trace", input->path);
}

bool subtract_snapshot(struct trace_file *trace, const char *snapshot_path, struct error *error)
{
    SCOPED(input_deinit) struct input input;
    SCOPED(trace_file_deinit) struct trace_file snapshot = {0};
    bool done = stored_input_init(&input, snapshot_path, error) && check_format(&input, error) &&
                trace_file_init(&snapshot, &input, SLOT_WHOLE, error) &&
                check_snapshot(&snapshot, trace, error);
    if (done)
        subtract_trace(trace, &snapshot);
    return done;
}
