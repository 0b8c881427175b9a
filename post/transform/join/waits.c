/* A build without hooks knows how long each thread waited and ran in the kernel, but not where. The
 * counted run knows where, so its paths divide those amounts. Preemption goes with running time. */
#include "post/support/numbers.h"
#include "post/transform/join/steps.h"

#include <math.h>
#include <stdlib.h>

/* Beyond this multiple of what the counted run saw, the time had other causes, and stays unplaced. */
static const double most_growth = 1.25;

/* What was split off a path into its source lines. */
struct on_lines {
    double samples, running_ns;
};

/* Returns one for each node. The caller frees the array. */
static struct on_lines *add_up_lines(const struct tree *tree, const struct frames *frames)
{
    struct on_lines *sums = allocate(tree->count, sizeof(*sums));
    for (const struct node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        if (frames->items[node->frame].kind != FRAME_LINE)
            continue;
        sums[node->parent].samples += (double)node->measures.values[METRIC_SAMPLES];
        sums[node->parent].running_ns += (double)node->measures.values[METRIC_CPU_NS];
    }
    return sums;
}

/* Running time is in the kernel as far as it exceeds the most that the path's samples can stand for. */
static uint64_t kernel_ns(const struct thread *thread, const struct measures *measures, struct on_lines lines)
{
    const struct run *run = thread->run;
    if (!run->sampling.hz || run->sampling.timer_threads || (measures->marks & MARK_SELF_SAMPLED))
        return 0;
    double sample_ns = thread->sample_ns ? (double)thread->sample_ns : 1e9 / run->sampling.hz;
    double samples = (double)measures->values[METRIC_SAMPLES] + lines.samples;
    double running_ns = (double)measures->values[METRIC_CPU_NS] + lines.running_ns;
    if (running_ns <= sample_ns * (samples + 3 * sqrt(samples + 1)))
        return 0;
    return scale_number(1, running_ns - sample_ns * samples);
}

static bool is_unplaced(const struct frames *frames, const struct node *node)
{
    return node->parent == ROOT_NODE && frames->items[node->frame].kind == FRAME_UNPLACED &&
           node->measures.values[METRIC_SAMPLES] == 0;
}

/* Takes up to `wanted` of the metric out of the tree's unplaced time, and returns how much it got. */
static uint64_t take_unplaced(struct tree *tree, const struct frames *frames, enum metric metric,
                              uint64_t wanted)
{
    uint64_t taken = 0;
    for (struct node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        if (!is_unplaced(frames, node))
            continue;
        uint64_t *values = node->measures.values;
        uint64_t part = least_number(least_number(values[metric], values[METRIC_SELF_NS]), wanted - taken);
        values[metric] -= part;
        values[METRIC_SELF_NS] -= part;
        taken += part;
    }
    return taken;
}

/* How much of the metric is to be put on the thread's paths, which have `known` of it. */
static uint64_t take_for(struct profile *profile, const struct thread *counted, enum metric metric,
                         uint64_t known)
{
    uint64_t expected = scale_number(known, 1 / profile->times.scale);
    uint64_t limit = scale_number(expected, most_growth);
    uint64_t taken = 0;
    bool only_running = true; /* as in a profile of samples alone */
    FOR_EACH_THREAD (run, thread, profile->times.runs) {
        const struct measures *sums = &thread->sums;
        only_running &=
            !sums->known || (measures_know(sums, METRIC_CPU_NS) && !measures_know(sums, METRIC_BLOCKED_NS));
        if (thread->counterpart == counted)
            taken += take_unplaced(&thread->tree, &profile->frames, metric, limit - taken);
    }
    return only_running && metric == METRIC_BLOCKED_NS ? expected : taken;
}

/* Divides `amount` in the proportions of `parts`, one for each node, leaving nothing over. */
static void divide(uint64_t *parts, uint32_t count, uint64_t known, uint64_t amount)
{
    uint64_t seen = 0;
    uint64_t given = 0;
    for (uint32_t i = 0; i < count; i++) {
        saturating_add_to(&seen, parts[i]);
        uint64_t due = least_number(amount, scale_number(amount, (double)seen / (double)known));
        parts[i] = due - given;
        given = due;
    }
}

static void add_part(struct measures *measures, enum metric metric, uint64_t ns)
{
    measures_record(measures, metric, ns);
    measures_record(measures, METRIC_SELF_NS, ns);
    measures->marks |= MARK_TOTAL_ESTIMATED | (ns ? MARK_SELF_ESTIMATED : 0);
}

static void add_parts(struct tree *into, uint32_t under, const struct tree *paths, const uint64_t *parts,
                      enum metric metric)
{
    SCOPED_FREE uint32_t *targets = allocate(paths->count, sizeof(*targets));
    for (uint32_t i = 1; i < paths->count; i++)
        targets[i] = parts[i] != 0;
    copy_paths(into, under, paths, targets);
    for (uint32_t i = 1; i < paths->count; i++)
        if (targets[i])
            add_part(&into->nodes[targets[i]].measures, metric, parts[i]);
}

static void place_metric(struct tree *times, struct profile *profile, const struct thread_choice *choice,
                         const struct thread *thread, enum metric metric)
{
    const struct tree *paths = &thread->tree;
    SCOPED_FREE uint64_t *parts = allocate(paths->count, sizeof(*parts));
    struct on_lines *lines = add_up_lines(paths, &profile->frames);
    uint64_t known = 0;
    for (uint32_t i = 1; i < paths->count; i++) {
        const struct measures *measures = &paths->nodes[i].measures;
        uint64_t in_kernel = kernel_ns(thread, measures, lines[i]);
        if (metric == METRIC_CPU_NS)
            parts[i] = in_kernel;
        else if (metric == METRIC_BLOCKED_NS || in_kernel)
            parts[i] = measures->values[metric];
        saturating_add_to(&known, parts[i]);
    }
    free(lines);
    uint64_t amount = known ? take_for(profile, thread, metric, known) : 0;
    if (amount) {
        divide(parts, paths->count, known, amount);
        add_parts(times, gather_heading(times, profile, thread, choice), paths, parts, metric);
    }
}

/* Where the counted run was preempted follows its own, distorted, running time. So sampled paths take
 * their part by theirs, and only the part that falls to the kernel is left for the counted paths. */
static bool spread_preemption(struct thread *thread, const struct frames *frames)
{
    struct tree *tree = &thread->tree;
    SCOPED_FREE uint64_t *parts = allocate(tree->count, sizeof(*parts));
    uint64_t sampled_ns = 0;
    uint64_t unplaced_ns = 0;
    for (uint32_t i = 1; i < tree->count; i++) {
        const uint64_t *values = tree->nodes[i].measures.values;
        if (is_unplaced(frames, &tree->nodes[i]))
            saturating_add_to(&unplaced_ns, values[METRIC_PREEMPTED_NS]);
        else
            parts[i] = values[METRIC_CPU_NS];
        saturating_add_to(&sampled_ns, parts[i]);
    }
    uint64_t amount = 0;
    if (sampled_ns) {
        double share = (double)sampled_ns / (double)thread->sums.values[METRIC_CPU_NS];
        amount = take_unplaced(tree, frames, METRIC_PREEMPTED_NS, scale_number(unplaced_ns, share));
        divide(parts, tree->count, sampled_ns, amount);
    }
    for (uint32_t i = 1; amount && i < tree->count; i++)
        if (parts[i])
            add_part(&tree->nodes[i].measures, METRIC_PREEMPTED_NS, parts[i]);
    return amount != 0;
}

void place_waits(struct tree *times, struct profile *profile, const struct thread_choice *choice)
{
    static const enum metric metrics[] = {METRIC_CPU_NS, METRIC_BLOCKED_NS, METRIC_PREEMPTED_NS};
    FOR_EACH_THREAD (run, thread, profile->times.runs)
        profile->times.preemption_by_samples |= spread_preemption(thread, &profile->frames);
    FOR_EACH_THREAD (run, thread, profile->runs)
        for (size_t i = 0; thread->selected && i < COUNT_OF(metrics); i++)
            place_metric(times, profile, choice, thread, metrics[i]);
}
