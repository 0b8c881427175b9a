/* Gives a counted tree the times of another, once alignment.h has told which paths belong together. */
#include "post/model/paths/openmp.h"
#include "post/support/numbers.h"
#include "post/transform/join/alignment.h"
#include "post/transform/join/steps.h"

#include <stdlib.h>

/* The counted run's durations stay, scaled, for a path whose total changes by less than this factor. */
static const double most_change = 1.25;

/* The bits of the metrics that stay with the counted run. */
enum { EXACT_METRICS = ((1 << FIRST_TIME_METRIC) - 1) | ((1 << METRIC_COUNT) - (1 << FIRST_HEAP_METRIC)) };

/* Where a node of the times goes in the joined tree. */
struct target {
    uint32_t node;
    enum match_kind outcome; /* MATCH_UNCOUNTED while no function has been met */
    bool is_needed;
};

struct joining {
    struct tree joined;
    uint32_t *kept; /* for each counted node, its joined one; the root if it is dropped */
    struct target *targets;
    const struct frames *frames;
    uint32_t unmatched_frame;
};

void copy_paths(struct tree *into, uint32_t under, const struct tree *from, uint32_t *nodes)
{
    for (uint32_t i = from->count - 1; i > 0; i--)
        nodes[from->nodes[i].parent] |= nodes[i];
    nodes[ROOT_NODE] = under;
    for (uint32_t i = 1; i < from->count; i++)
        if (nodes[i])
            nodes[i] = tree_child(into, nodes[from->nodes[i].parent], from->nodes[i].frame);
}

/* What only the counted run's own samples saw goes with their time. */
static void keep_counts(struct joining *joining, const struct tree *counted)
{
    uint32_t *kept = joining->kept;
    for (uint32_t i = 1; i < counted->count; i++)
        kept[i] = counted->nodes[i].measures.known & EXACT_METRICS;
    copy_paths(&joining->joined, ROOT_NODE, counted, kept);
    for (uint32_t i = 1; i < counted->count; i++) {
        const struct measures *own = &counted->nodes[i].measures;
        struct measures *joined = &joining->joined.nodes[kept[i]].measures;
        if (measures_know(own, measures_count_metric(own)))
            joined->marks |= own->marks & MARK_UNINSTRUMENTED;
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            if (own->known & EXACT_METRICS & 1U << metric)
                measures_record(joined, metric, own->values[metric]);
    }
}

static bool has_time(const struct measures *measures)
{
    return measures->values[METRIC_SELF_NS] || measures->values[METRIC_SAMPLES] ||
           measures->values[METRIC_AMOUNT];
}

/* A frame without a counted node is kept only if time ends in it or in more such frames below it. */
static void find_needed(struct joining *joining, const struct tree *times, const struct match *matches)
{
    for (uint32_t i = times->count - 1; i > 0; i--) {
        joining->targets[i].is_needed |= has_time(&times->nodes[i].measures);
        if (joining->targets[i].is_needed && !match_is_placed(&matches[i]))
            joining->targets[times->nodes[i].parent].is_needed = true;
    }
}

static void place_uncounted(struct joining *joining, struct target *target, struct target above,
                            uint32_t frame, struct match match)
{
    if (match.node != ROOT_NODE)
        above.node = joining->kept[match.node];
    bool is_function = frame_is_function(&joining->frames->items[frame]);
    bool starts_unmatched = above.outcome == MATCH_UNCOUNTED
                                ? is_function
                                : match.kind == MATCH_NONE && above.outcome != MATCH_NONE;
    target->outcome = starts_unmatched ? MATCH_NONE : above.outcome;
    if (!target->is_needed)
        return;
    if (starts_unmatched)
        above.node = tree_child(&joining->joined, above.node, joining->unmatched_frame);
    target->node = tree_child(&joining->joined, above.node, frame);
    if (is_function)
        joining->joined.nodes[target->node].measures.marks |= MARK_UNINSTRUMENTED;
}

static void tally(struct times_source *source, enum match_kind outcome, uint64_t ns)
{
    uint64_t *sums[] = {[MATCH_FOUND] = &source->matched_ns,
                        [MATCH_GUESSED] = &source->guessed_ns,
                        [MATCH_UNCOUNTED] = NULL,
                        [MATCH_NONE] = &source->unmatched_ns};
    if (sums[outcome])
        saturating_add_to(sums[outcome], ns);
}

static void place_times(struct joining *joining, const struct tree *times, const struct match *matches,
                        struct times_source *source)
{
    enum metric metric = source->runs && source->runs->unit.name ? METRIC_AMOUNT : METRIC_SELF_NS;
    joining->targets[ROOT_NODE].outcome = MATCH_UNCOUNTED;
    for (uint32_t i = 1; i < times->count; i++) {
        const struct node *node = &times->nodes[i];
        struct target *target = &joining->targets[i];
        if (match_is_placed(&matches[i]))
            *target = (struct target){joining->kept[matches[i].node], matches[i].kind, true};
        else
            place_uncounted(joining, target, joining->targets[node->parent], node->frame, matches[i]);
        if (!target->is_needed)
            continue;
        struct measures *measures = &joining->joined.nodes[target->node].measures;
        measures_add_time(measures, &node->measures);
        measures->marks |=
            node->measures.marks & (SELF_MARKS | TOTAL_MARKS | MARK_HIDES_INLINED | MARK_LAST_SEEN);
        tally(source, target->outcome, node->measures.values[metric]);
    }
}

/* A counted path that no sample fell in has a time of 0, as far as samples can tell. If it may be
 * inlined in code whose samples cannot show that, its time stays unknown. */
static void fill_in_zeros(struct joining *joining, const struct tree *times, const struct run *timed)
{
    const struct measures all = tree_sum(times);
    const struct measures zeros = {.known = all.known};
    enum metric evidence = measures_know(&all, METRIC_SAMPLES) ? METRIC_SAMPLES : METRIC_SELF_NS;
    /* Then a path that samples only passed through is no better known than one that they missed. */
    bool by_samples_alone = evidence == METRIC_SAMPLES &&
                            ((timed && timed->sampling.without_hooks) || !measures_know(&all, METRIC_CALLS));
    struct node *nodes = joining->joined.nodes;
    for (uint32_t i = 1; i < joining->joined.count; i++) {
        struct measures *measures = &nodes[i].measures;
        enum frame_kind above = joining->frames->items[nodes[nodes[i].parent].frame].kind;
        enum frame_kind kind = joining->frames->items[nodes[i].frame].kind;
        /* Samples put the time of a barrier in whichever functions the library has for it. */
        bool is_barrier = frame_is_barrier(&joining->frames->items[nodes[i].frame]);
        if (frame_kind_is_heading(kind) || kind == FRAME_TRUNCATED || above == FRAME_TRUNCATED ||
            (is_barrier && !measures_know(measures, evidence)))
            continue;
        if (!measures_know(measures, evidence) &&
            nodes[nodes[i].parent].measures.marks & MARK_HIDES_INLINED) {
            measures->marks |= MARK_HIDES_INLINED;
            continue;
        }
        if (!measures_know(measures, evidence) || (by_samples_alone && measures_know(measures, METRIC_CALLS)))
            measures->marks |= all.marks & (SELF_MARKS | TOTAL_MARKS);
        measures_add_time(measures, &zeros);
    }
}

static void carry_durations(struct joining *joining, const struct tree *counted)
{
    SCOPED_FREE uint64_t *before = tree_totals(counted, METRIC_SELF_NS);
    SCOPED_FREE uint64_t *after = tree_totals(&joining->joined, METRIC_SELF_NS);
    for (uint32_t i = 1; i < counted->count; i++) {
        const struct distribution *durations = counted->nodes[i].measures.durations;
        if (!durations || !joining->kept[i])
            continue;
        struct measures *measures = &joining->joined.nodes[joining->kept[i]].measures;
        double change = before[i] ? (double)after[joining->kept[i]] / (double)before[i] : 0;
        if (change < most_change && change > 1 / most_change) {
            measures->durations = distribution_scaled(durations, change);
            measures->marks |= MARK_COARSE_DURATIONS;
        } else {
            measures->marks |= MARK_DURATIONS_DROPPED;
        }
    }
}

void join_paths(struct tree *counted, const struct tree *times, struct profile *profile)
{
    struct joining joining = {
        .kept = allocate(counted->count, sizeof(uint32_t)),
        .targets = allocate(times->count, sizeof(struct target)),
        .frames = &profile->frames,
        .unmatched_frame = frames_intern_marker(&profile->frames, FRAME_UNPLACED, "[unmatched]"),
    };
    tree_init(&joining.joined);
    keep_counts(&joining, counted);

    struct match *matches = align_paths(counted, times, &profile->frames);
    find_needed(&joining, times, matches);
    place_times(&joining, times, matches, &profile->times);
    free(matches);
    fill_in_zeros(&joining, times, profile->times.runs);
    carry_durations(&joining, counted);

    free(joining.targets);
    free(joining.kept);
    tree_deinit(counted);
    *counted = joining.joined;
}
