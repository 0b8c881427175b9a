#include "post/transform/range.h"

#include "post/support/numbers.h"
#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

/* A time is marked as sampled if samples decided one part in this many. */
enum { DECIDING_PARTS = 4 };

static int compare_starts(const void *left, const void *right)
{
    const struct run *a = *(struct run *const *)left;
    const struct run *b = *(struct run *const *)right;
    int order = strcmp(or_empty(a->host), or_empty(b->host));
    return order ? order : compare_numbers(a->start_monotonic_ns, b->start_monotonic_ns);
}

/* Processes that count from one start. */
struct group {
    const struct run *first;
    uint64_t end_ns;          /* by CLOCK_MONOTONIC */
    struct map pids, execers; /* the second has those that went on as another program */
};

static bool belongs_to(const struct group *group, const struct run *run)
{
    const struct run *first = group->first;
    return first && first->start_monotonic_ns && first->host &&
           strcmp(first->host, or_empty(run->host)) == 0 &&
           (run->start_monotonic_ns <= group->end_ns || map_has(&group->pids, run->parent_pid) ||
            map_has(&group->execers, run->pid));
}

static void group_deinit(struct group *group)
{
    map_deinit(&group->pids);
    map_deinit(&group->execers);
}

void align_runs(struct run **runs, size_t count)
{
    SCOPED(group_deinit) struct group group = {0};
    qsort(runs, count, sizeof(struct run *), compare_starts);
    for (size_t i = 0; i < count; i++) {
        struct run *run = runs[i];
        if (!belongs_to(&group, run)) {
            group_deinit(&group);
            group = (struct group){.first = run};
        }
        /* A saved range keeps the axis that it was cut from. */
        if (!run->history.is_range)
            run->history.offset_ns = run->start_monotonic_ns - group.first->start_monotonic_ns;
        if (run_merged_count(run) == 1)
            group.end_ns = greatest_number(group.end_ns,
                                           saturating_add(run->start_monotonic_ns, run_stretch(run).to_ns));
        map_add(&group.pids, run->pid);
        if (run->ending == RUN_EXECUTED)
            map_add(&group.execers, run->pid);
    }
}

struct stretch stretch_on_axis(const struct run *run)
{
    return (struct stretch){saturating_add(run->history.offset_ns, run_stretch(run).from_ns),
                            saturating_add(run->history.offset_ns, run_stretch(run).to_ns)};
}

/* post/viewer/html/model/history.js does the same as this function and the next. */
static struct measures measure_spells(const struct spells *spells, struct stretch range)
{
    struct measures measures = {0};
    for (enum metric metric = METRIC_SELF_NS; metric <= METRIC_SAMPLES; metric++)
        measures_record(&measures, metric, 0);
    for (size_t i = 0; i < spells_count(spells); i++) {
        struct spell spell = spells->items[i];
        if (!spell_clip(&spell, range))
            continue;
        spells_add(&measures.spells, spell);
        measures_record(&measures, METRIC_SELF_NS, spell.ns);
        measures_record(&measures, metric_of_spell(spell.kind), spell.ns);
        if (spell.kind != SPELL_RUNNING)
            continue;
        /* Samples that were merged tell no more than one does. */
        uint64_t us = spell.ns / 1000 + 1;
        measures_record(&measures, METRIC_SAMPLES, 1);
        measures_record(&measures, METRIC_SAMPLE_US, us);
        measures_record(&measures, METRIC_SAMPLE_US_SQUARED, saturating_multiply(us, us));
    }
    return measures;
}

static uint16_t marks_of(const struct measures *own, uint64_t total_ns, uint64_t total_cpu_ns)
{
    uint64_t ns = own->values[METRIC_SELF_NS], cpu_ns = own->values[METRIC_CPU_NS];
    return MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED |
           (cpu_ns > ns / DECIDING_PARTS ? MARK_SELF_SAMPLED : 0) |
           (total_cpu_ns > total_ns / DECIDING_PARTS ? MARK_TOTAL_SAMPLED : 0);
}

static void cut_tree(struct tree *tree, struct stretch range, uint16_t kept_marks, bool keeps_paths)
{
    for (uint32_t i = 1; i < tree->count; i++) {
        struct measures *measures = &tree->nodes[i].measures;
        struct measures within = measure_spells(measures->spells, range);
        within.marks = measures->marks & kept_marks;
        measures_deinit(measures);
        *measures = within;
    }
    SCOPED_FREE uint64_t *totals = tree_totals(tree, METRIC_SELF_NS);
    SCOPED_FREE uint64_t *cpu_totals = tree_totals(tree, METRIC_CPU_NS);
    SCOPED_FREE uint32_t *targets = allocate(tree->count, sizeof(*targets));
    struct tree cut;
    tree_init(&cut);
    for (uint32_t i = 1; i < tree->count; i++) {
        struct node *node = &tree->nodes[i];
        if (!totals[i] && !keeps_paths)
            continue;
        node->measures.marks |= marks_of(&node->measures, totals[i], cpu_totals[i]);
        targets[i] = tree_child(&cut, targets[node->parent], node->frame);
        measures_add(&cut.nodes[targets[i]].measures, &node->measures);
    }
    tree_deinit(tree);
    *tree = cut;
}

static bool overlaps(struct stretch range, uint64_t start_ns, uint64_t duration_ns)
{
    return start_ns < range.to_ns &&
           saturating_add(start_ns, greatest_number(duration_ns, 1)) > range.from_ns;
}

static uint64_t nearest_in(struct stretch range, uint64_t ns)
{
    return greatest_number(range.from_ns, least_number(ns, range.to_ns));
}

/* A call that crosses an edge ends there, and so lasted at least as long as it shows. A slow call stays
 * whole, since its length is what it is listed for. */
static void cut_timeline(struct timeline *timeline, struct stretch range)
{
    size_t kept = 0;
    for (size_t i = 0; timeline->events && i < timeline->event_count; i++) {
        struct event event = timeline->events[i];
        if (!overlaps(range, event.start_ns, event.duration_ns))
            continue;
        uint64_t end_ns = saturating_add(event.start_ns, event.duration_ns);
        event.flags |= event.kind == EVENT_CALL && event.start_ns < range.from_ns ? EVENT_ESTIMATED : 0;
        event.flags |= end_ns > range.to_ns ? EVENT_OPEN : 0;
        event.start_ns = nearest_in(range, event.start_ns);
        event.duration_ns = nearest_in(range, end_ns) - event.start_ns;
        timeline->events[kept++] = event;
    }
    timeline->event_count = kept;
    kept = 0;
    for (size_t i = 0; i < timeline->slowest_count; i++)
        if (overlaps(range, timeline->slowest[i].start_ns, timeline->slowest[i].duration_ns))
            timeline->slowest[kept++] = timeline->slowest[i];
    timeline->slowest_count = kept;
    kept = 0;
    for (size_t i = 0; i < timeline->lock_span_count; i++) {
        struct lock_span span = timeline->lock_spans[i];
        uint64_t end_ns = nearest_in(range, span.start_ns + span.duration_ns);
        span.start_ns = nearest_in(range, span.start_ns);
        span.duration_ns = end_ns - span.start_ns;
        if (span.duration_ns)
            timeline->lock_spans[kept++] = span;
    }
    timeline->lock_span_count = kept;
    timeline->start_ns = nearest_in(range, timeline->start_ns);
    timeline->end_ns = nearest_in(range, timeline->end_ns);
    timeline->complete_from_ns = nearest_in(range, timeline->complete_from_ns);
    if (timeline->complete_from_ns == timeline->start_ns)
        timeline->overwritten_events = 0;
}

static bool is_absent(const struct thread *thread)
{
    for (const struct thread *part = thread; part; part = thread_next_part(part))
        if (part->tree.count > 1)
            return false;
    return !thread->timeline || !(thread->timeline->event_count || thread->timeline->slowest_count);
}

static void drop_absent_threads(struct run *run)
{
    bool is_dropped = false;
    run->last_thread = NULL;
    for (struct thread **link = &run->threads, *part; (part = *link);) {
        is_dropped = part->labels ? is_dropped : is_absent(part);
        if (is_dropped) {
            tree_deinit(&part->tree);
            *link = part->next;
        } else {
            run->last_thread = part;
            link = &part->next;
        }
    }
}

/* These are sums over the whole run, of which no part can be told. */
static void forget_sums(struct run *run)
{
    struct run_sampling *sampling = &run->sampling;
    sampling->samples = sampling->profiler_samples = sampling->profiler_ns = sampling->outside_samples = 0;
    sampling->lost_samples = sampling->unplaced_wait_ns = sampling->cpu_ns = sampling->unplaced_cpu_ns = 0;
    run->overhead_ns = run->paused_ns = run->truncated_calls = run->lost_calls = 0;
    run->knows_overhead = false;
    run->heaps = NULL;
    for (struct thread *part = run->threads; part; part = part->next)
        part->lock_uses = NULL;
}

void cut_run(struct run *run, struct stretch range, bool keeps_paths)
{
    const struct stretch whole = run_stretch(run);
    range.from_ns = saturating_subtract(range.from_ns, run->history.offset_ns);
    range.to_ns = saturating_subtract(range.to_ns, run->history.offset_ns);
    bool has_end = range.to_ns > whole.to_ns;
    range = (struct stretch){nearest_in(whole, range.from_ns), nearest_in(whole, range.to_ns)};
    forget_sums(run);
    run->history.is_range = true;
    run->since_ns = range.from_ns;
    run->duration_ns = range.to_ns - range.from_ns;
    run->end_unknown &= has_end;
    run->is_paused &= has_end;
    uint16_t kept_marks = MARK_UNINSTRUMENTED | MARK_HIDES_INLINED | (has_end ? MARK_LAST_SEEN : 0);
    for (struct thread *part = run->threads; part; part = part->next) {
        cut_tree(&part->tree, range, kept_marks, keeps_paths && part->thread_count);
        saturating_add_to(&run->sampling.samples, tree_sum(&part->tree).values[METRIC_SAMPLES]);
        part->stack_depth = has_end ? part->stack_depth : 0;
        if (part->timeline)
            cut_timeline(part->timeline, range);
    }
    drop_absent_threads(run);
}
