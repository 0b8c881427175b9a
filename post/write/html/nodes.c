/* The call trees in the page's data. Its nodes and frames have the same indexes as the view's. */
#include "post/support/numbers.h"
#include "post/write/html/parts.h"
#include "post/write/packing.h"

/* A step's calls are a weight and need not be whole. data.js has the same number. */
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
        [METRIC_LIBRARY_CALLS] = "libraryCalls",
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
        [METRIC_CONTENTION_NS] = "contention",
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
    enum { BACK, FRAME, KNOWN, MARKS, COLUMN_COUNT };
    static const char *const keys[] = {"back", "frame", "known", "marks"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    for (uint32_t i = 0; i < view->node_count; i++) {
        const struct node *node = &view->nodes[i];
        packed_column_add(&columns[BACK], i - node->parent);
        packed_column_add(&columns[FRAME], node->frame);
        packed_column_add(&columns[KNOWN], node->measures.known);
        packed_column_add(&columns[MARKS], node->measures.marks);
    }
    json_t *nodes = packed_columns_finish(json_object(), keys, columns, COLUMN_COUNT);
    json_object_set_new(nodes, "metrics", pack_metrics(view));
    return nodes;
}

json_t *pack_durations(const struct view *view)
{
    static const struct distribution none;
    enum { STEPS, SHORTEST, LONGEST, POSITION, CALLS, COLUMN_COUNT };
    static const char *const keys[] = {"steps", "shortest", "longest", "position", "calls"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    for (uint32_t i = 0; i < view->node_count; i++) {
        const struct distribution *own = view->nodes[i].measures.durations;
        const struct distribution *durations = own ? own : &none;
        packed_column_add(&columns[STEPS], durations->step_count);
        packed_column_add(&columns[SHORTEST], durations->shortest_ns);
        packed_column_add(&columns[LONGEST], durations->longest_ns);
        for (uint32_t j = 0; j < durations->step_count; j++) {
            packed_column_add(&columns[POSITION], durations->steps[j].position);
            packed_column_add(&columns[CALLS], scale_number(PARTS_OF_A_CALL, durations->steps[j].calls));
        }
    }
    return packed_columns_finish(json_object(), keys, columns, COLUMN_COUNT);
}

uint32_t find_thread_node(struct node_finder *finder, const struct thread *thread)
{
    const struct view *view = finder->view;
    if (!finder->children.count)
        for (uint32_t child = 1; child < view->node_count; child = view->places[child].end)
            map_intern(&finder->children, view->nodes[child].frame, child);
    uint32_t node =
        map_find(&finder->children, map_find(&view->profile->frames.by_id, thread_identity(thread)));
    return node == MAP_ABSENT ? ROOT_NODE : node;
}
