#include "post/write/html/nodes.h"

#include "post/support/numbers.h"
#include "post/write/html/values.h"

/* A step's calls are a weight and need not be whole. viewer/data.js has the same number. */
enum { PARTS_OF_A_CALL = 1024 };

const char *metric_key(enum metric metric)
{
    static const char *const keys[] = {
        [METRIC_CALLS] = "calls",
        [METRIC_RETURNS] = "returns",
        [METRIC_JUMPS] = "jumps",
        [METRIC_OPEN] = "open",
        [METRIC_UNDECIDED] = "undecided",
        [METRIC_FOLDED] = "folded",
        [METRIC_SELF_NS] = "time",
        [METRIC_CPU_NS] = "cpu",
        [METRIC_BLOCKED_NS] = "blocked",
        [METRIC_PREEMPTED_NS] = "preempted",
        [METRIC_SAMPLES] = "samples",
        [METRIC_SAMPLE_US] = "sampleUs",
        [METRIC_SAMPLE_US_SQUARED] = "sampleUsSquared",
        [METRIC_AMOUNT] = "amount",
        [METRIC_ALLOC_BYTES] = "allocBytes",
        [METRIC_ALLOC_COUNT] = "allocCount",
        [METRIC_LEAKED_BYTES] = "leakedBytes",
        [METRIC_PEAK_BYTES] = "peakBytes",
    };
    _Static_assert(COUNT_OF(keys) == METRIC_COUNT, "each metric has a key");
    return keys[metric];
}

static json_t *pack_metrics(const struct view *view)
{
    json_t *metrics = json_object();
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!view_knows(view, metric))
            continue;
        struct packed_column values = {0};
        for (uint32_t i = 0; i < view->node_count; i++)
            packed_column_add(&values, view->nodes[i].measures.values[metric]);
        json_object_set_new(
            metrics, metric_key(metric),
            json_pack("{si so}", "bit", 1 << metric, "values", packed_column_finish(&values)));
    }
    return metrics;
}

json_t *pack_nodes(const struct view *view)
{
    struct packed_column back = {0};
    struct packed_column frame = {0};
    struct packed_column known = {0};
    struct packed_column marks = {0};
    for (uint32_t i = 0; i < view->node_count; i++) {
        const struct node *node = &view->nodes[i];
        packed_column_add(&back, i - node->parent);
        packed_column_add(&frame, node->frame);
        packed_column_add(&known, node->measures.known);
        packed_column_add(&marks, node->measures.marks);
    }
    return json_pack("{so so so so so}", "back", packed_column_finish(&back), "frame",
                     packed_column_finish(&frame), "known", packed_column_finish(&known), "marks",
                     packed_column_finish(&marks), "metrics", pack_metrics(view));
}

json_t *pack_durations(const struct view *view)
{
    static const struct distribution none;
    struct packed_column steps = {0};
    struct packed_column shortest = {0};
    struct packed_column longest = {0};
    struct packed_column position = {0};
    struct packed_column calls = {0};
    for (uint32_t i = 0; i < view->node_count; i++) {
        const struct distribution *own = view->nodes[i].measures.durations;
        const struct distribution *durations = own ? own : &none;
        packed_column_add(&steps, durations->step_count);
        packed_column_add(&shortest, durations->shortest_ns);
        packed_column_add(&longest, durations->longest_ns);
        for (uint32_t j = 0; j < durations->step_count; j++) {
            packed_column_add(&position, durations->steps[j].position);
            packed_column_add(&calls, scale_number(PARTS_OF_A_CALL, durations->steps[j].calls));
        }
    }
    return json_pack("{so so so so so}", "steps", packed_column_finish(&steps), "shortest",
                     packed_column_finish(&shortest), "longest", packed_column_finish(&longest), "position",
                     packed_column_finish(&position), "calls", packed_column_finish(&calls));
}

static uint32_t find_child(struct node_finder *finder, uint32_t parent, uint32_t frame)
{
    const struct view *view = finder->view;
    if (!finder->children.count)
        for (uint32_t i = 1; i < view->node_count; i++)
            map_intern(&finder->children, pair_key(view->nodes[i].parent, view->nodes[i].frame), i);
    return map_find(&finder->children, pair_key(parent, frame));
}

uint32_t find_thread_node(struct node_finder *finder, const struct thread *thread)
{
    uint32_t frame = map_find(&finder->view->profile->frames.by_id, thread_identity(thread));
    uint32_t node = find_child(finder, ROOT_NODE, frame);
    return node == MAP_ABSENT ? ROOT_NODE : node;
}

uint32_t find_callee_node(struct node_finder *finder, uint32_t caller, uint32_t frame)
{
    const struct node *nodes = finder->view->nodes;
    uint32_t node = find_child(finder, caller, frame);
    if (node != MAP_ABSENT)
        return node;
    /* --collapse-recursion folds it onto an outer call. */
    for (node = caller; node != ROOT_NODE; node = nodes[node].parent)
        if (nodes[node].frame == frame)
            return node;
    return caller;
}
