#include "post/read/recorded/paths/history.h"

#include "post/read/recorded/paths/known_waits.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* A sample that is more steps away from a moment says nothing of it. */
    FARTHEST_SAMPLE_STEPS = 32,
    /* Where samples tell of a smaller part of the running time, they cannot say when the rest was. */
    LEAST_SAMPLED_PARTS = 3,
    STEPS_IN_GROUP = 16,
};

struct placed_spell {
    struct spell spell;
    uint32_t path, line;
    uint32_t pool;    /* the path's `preemption_pool` */
    bool is_counting; /* its sample fell on an instruction that the pass added */
};

static int compare_sites(const void *left, const void *right)
{
    const struct trace_spell *a = left;
    const struct trace_spell *b = right;
    return compare_numbers(a->site, b->site);
}

void import_history(struct trace_import *import)
{
    struct trace_file *trace = &import->trace;
    struct history_entry *history = &trace->history;
    if (!import->reader->options.history || !sampler_name(&import->run->sampling) ||
        !trace->header.ticks_per_second)
        return;
    /* A run that has had neither a sample nor a finished wait needs no record. */
    FOR_EACH_ENTRY (thread_entry, thread, trace->threads)
        if (thread->site_count && !history->first.capacity)
            return;
    separate_known_waits(import);
    if (history->count)
        qsort(history->spells, history->count, sizeof(*history->spells), compare_sites);
    import->run->history.grain_ns = greatest_number(ticks_to_ns(trace, history->first.grain_ticks), 1);
    uint64_t lost_ticks = history->first.lost_ticks;
    FOR_EACH_ENTRY (thread_entry, thread, trace->threads)
        if (!thread->record.samplers && thread->node_count > 1)
            saturating_add_to(&lost_ticks, saturating_subtract(thread_end_ticks(trace, thread),
                                                               thread->record.start_ticks));
    import->run->history.lost_ns = ticks_to_ns(trace, lost_ticks);
}

/* What lies before a snapshot that has been subtracted is left out, and so is what a live process did after
 * the clock was read. */
static void place_spell(struct thread_import *thread, struct placed_spell placed,
                        const struct trace_spell *spell)
{
    const struct trace_file *trace = &thread->import->trace;
    const struct run *run = thread->import->run;
    uint64_t from_ns = ns_from_start(trace, spell->start_ticks);
    uint64_t to_ns = greatest_number(ns_from_start(trace, spell->end_ticks), saturating_add(from_ns, 1));
    placed.spell.stretch = (struct stretch){from_ns, to_ns};
    placed.spell.ns = spell->ticks == spell->end_ticks - spell->start_ticks
                          ? to_ns - from_ns
                          : ticks_to_ns(trace, spell->ticks);
    if (spell_clip(&placed.spell, run_stretch(run)))
        APPEND_TO(thread->spells, thread->spell_count, thread->spell_capacity, placed);
}

static struct trace_spell open_wait(const struct thread_import *thread)
{
    const struct trace_file *trace = &thread->import->trace;
    uint64_t paused = thread->import->run->is_paused ? thread->entry->unseen_pause_ticks : 0;
    uint64_t end = saturating_subtract(trace->end_ticks, paused);
    return (struct trace_spell){saturating_subtract(end, thread->open_wait_ticks), end,
                                .ticks = thread->open_wait_ticks};
}

static size_t first_spell_of(const struct history_entry *history, trace_ref site)
{
    size_t low = 0;
    for (size_t high = history->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (history->spells[middle].site < site)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void place_site(struct thread_import *thread, struct placed_spell placed)
{
    const struct history_entry *history = &thread->import->trace.history;
    if (!thread->import->run->history.grain_ns || is_root(thread, placed.path))
        return;
    if (!thread->site) {
        const struct trace_spell spell = open_wait(thread);
        place_spell(thread, placed, &spell);
        return;
    }
    for (size_t i = first_spell_of(history, thread->site);
         i < history->count && history->spells[i].site == thread->site; i++)
        place_spell(thread, placed, &history->spells[i]);
}

void place_spells(struct thread_import *thread, uint32_t path, uint32_t line, enum spell_kind kind)
{
    place_site(thread, (struct placed_spell){{.kind = kind}, path, .line = line});
}

void place_counting_spells(struct thread_import *thread, uint32_t path, uint32_t line)
{
    if (!thread->import->reader->options.raw_times)
        place_site(thread, (struct placed_spell){{.kind = SPELL_RUNNING}, path, line, .is_counting = true});
}

static double counting_ns(const struct path_share *share)
{
    return share->overlapped_ns / OVERLAPPED_SHARE;
}

static double own_ns(const struct path_share *share)
{
    return fmax(share->program.ns - share->overlapped_ns, 0);
}

/* The instructions that count can hide the program's own from the sampler; see estimate/regions.h. Returns
 * the share of their samples that the estimate for the whole thread has given back to the program. */
static double masked_share(const struct thread_import *thread)
{
    double counting = 0, beyond_samples = 0;
    for (uint32_t i = 1; i < thread->count; i++) {
        counting += counting_ns(&thread->shares[i]);
        beyond_samples += (double)thread->shares[i].self_cpu_ns - own_ns(&thread->shares[i]);
    }
    return counting > 0 ? fmin(fmax(beyond_samples / counting, 0), 1) : 0;
}

/* A thread loses the processor in proportion to its use of it, so the profiler answers for its share. Returns
 * the program's share for each path with its callees. The caller frees the array. */
static double *preempted_shares(const struct thread_import *thread, double masked)
{
    double *program = allocate(thread->count, sizeof(*program));
    SCOPED_FREE double *all = allocate(thread->count, sizeof(*all));
    for (uint32_t i = thread->count - 1; i > 0; i--) {
        const struct path_share *share = &thread->shares[i];
        program[i] += own_ns(share) + masked * counting_ns(share);
        all[i] += own_ns(share) + share->hooks.ns;
        program[thread->times[i].parent] += program[i];
        all[thread->times[i].parent] += all[i];
        program[i] =
            all[i] > 0 && !thread->import->reader->options.raw_times ? fmin(program[i] / all[i], 1) : 1;
    }
    return program;
}

static void take_out_profiler(const struct thread_import *thread)
{
    double masked = masked_share(thread);
    SCOPED_FREE double *preempted = preempted_shares(thread, masked);
    for (size_t i = 0; i < thread->spell_count; i++) {
        struct placed_spell *placed = &thread->spells[i];
        if (placed->spell.kind == SPELL_PREEMPTED)
            placed->spell.ns = scale_number(placed->spell.ns, preempted[placed->path]);
        else if (placed->is_counting)
            placed->spell.ns = scale_number(placed->spell.ns, masked);
    }
}

/* Samples miss some of what the clocks count as running time: much of a brief thread's, and under the timer
 * the waits that got no path. So the tree is cut into *groups* of paths, each just large enough to have many
 * samples, and a group's samples divide the running time that the whole run gives it. */
static void fit_samples_to_whole_run(const struct thread_import *thread)
{
    struct group {
        double whole_ns, sampled_ns, scale;
        bool is_head;
    };
    SCOPED_FREE struct group *groups = allocate(thread->count, sizeof(*groups));
    struct placed_spell *end = thread->spells + thread->spell_count;
    for (const struct placed_spell *placed = thread->spells; placed < end; placed++)
        if (placed->spell.kind == SPELL_RUNNING)
            groups[placed->path].sampled_ns += (double)placed->spell.ns;
    double step_ns =
        fmax((double)thread->import->run->history.grain_ns, mean_sample_ns(thread->shares, thread->count, 0));
    for (uint32_t i = thread->count - 1; i > 0; i--) {
        struct group *group = &groups[i], *above = &groups[thread->times[i].parent];
        group->whole_ns += (double)thread->shares[i].self_cpu_ns;
        group->is_head = fmax(group->whole_ns, group->sampled_ns) >= STEPS_IN_GROUP * step_ns;
        if (!group->is_head) {
            above->whole_ns += group->whole_ns;
            above->sampled_ns += group->sampled_ns;
        }
    }
    /* Samples that are too few for a group also stand for other threads, which got none. */
    groups[0].scale = 1;
    for (uint32_t i = 1; i < thread->count; i++)
        groups[i].scale = groups[i].is_head
                              ? fmin(groups[i].whole_ns / fmax(groups[i].sampled_ns, 1), LEAST_SAMPLED_PARTS)
                              : groups[thread->times[i].parent].scale;
    for (struct placed_spell *placed = thread->spells; placed < end; placed++)
        if (placed->spell.kind == SPELL_RUNNING)
            placed->spell.ns = scale_number(placed->spell.ns, groups[placed->path].scale);
}

static int compare_pools_and_ends(const void *left, const void *right)
{
    const struct placed_spell *a = left;
    const struct placed_spell *b = right;
    int order = compare_numbers(a->pool, b->pool);
    order = order ? order : compare_numbers(a->spell.stretch.to_ns, b->spell.stretch.to_ns);
    order = order ? order : compare_numbers(a->spell.kind, b->spell.kind);
    return order ? order : compare_numbers(a->path, b->path);
}

/* How far a sample is from a wait, or UINT64_MAX if it says nothing of that wait. */
static uint64_t distance_ns(const struct thread_import *thread, const struct placed_spell *sample,
                            const struct placed_spell *wait)
{
    if (!sample || sample->pool != wait->pool ||
        thread->paths[sample->path].root != thread->paths[wait->path].root)
        return UINT64_MAX;
    const struct stretch a = sample->spell.stretch, b = wait->spell.stretch;
    uint64_t ns = saturating_subtract(greatest_number(a.from_ns, b.from_ns), least_number(a.to_ns, b.to_ns));
    uint64_t step_ns = greatest_number(thread->import->run->history.grain_ns, sample->spell.ns);
    return ns / FARTHEST_SAMPLE_STEPS <= step_ns ? ns : UINT64_MAX;
}

/* Code that counts inline notices preemption late, so the whole run shares that time out by the samples; see
 * estimate/shares.c. Here each such wait goes to the nearest sample of its pool. */
static void move_preemption_to_samples(const struct thread_import *thread)
{
    struct placed_spell *end = thread->spells + thread->spell_count;
    for (struct placed_spell *placed = thread->spells; placed < end; placed++)
        placed->pool = thread->shares[placed->path].preemption_pool;
    qsort(thread->spells, thread->spell_count, sizeof(*thread->spells), compare_pools_and_ends);
    const struct placed_spell *earlier = NULL;
    for (struct placed_spell *wait = thread->spells, *next = wait; wait < end; wait++) {
        while (next < end && (next < wait || next->spell.kind != SPELL_RUNNING || next->is_counting))
            next++;
        earlier = next == wait ? wait : earlier;
        if (wait->spell.kind != SPELL_PREEMPTED || !wait->pool)
            continue;
        uint64_t back_ns = distance_ns(thread, earlier, wait);
        uint64_t ahead_ns = distance_ns(thread, next < end ? next : NULL, wait);
        if (earlier && back_ns < ahead_ns)
            wait->path = earlier->path;
        else if (ahead_ns < UINT64_MAX)
            wait->path = next->path;
    }
}

void store_spells(const struct thread_import *thread, struct thread **parts)
{
    if (!thread->spell_count)
        return;
    take_out_profiler(thread);
    move_preemption_to_samples(thread);
    if (!thread->import->trace.history.first.lost_ticks) /* or what is left would make up for the rest */
        fit_samples_to_whole_run(thread);
    for (size_t i = 0; i < thread->spell_count; i++) {
        const struct placed_spell *placed = &thread->spells[i];
        const struct path *path = &thread->paths[placed->path];
        if (path->unused || !placed->spell.ns)
            continue;
        struct tree *tree = &parts[path->root]->tree;
        uint32_t node = placed->line ? tree_child(tree, path->tree_node, placed->line) : path->tree_node;
        spells_add(&tree->nodes[node].measures.spells, placed->spell);
    }
}
