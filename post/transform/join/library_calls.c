#include "post/transform/join/library_calls.h"

#include "post/support/numbers.h"

enum { LEAST_SAMPLES = 2, MOST_TAIL_CALLS = 3, LIBRARY_DEPTH_MAX = 256 };

/* What the counted run saw of the uncounted frames that start at one sampled node. */
struct evidence {
    uint32_t entry;   /* for each of those frames, that node; the root for any other */
    uint32_t caller;  /* the deeper counted node that they were seen under most */
    uint64_t samples; /* how often */
    bool seen_directly;
};

static uint32_t counted_caller(const struct tree *tree, uint32_t node)
{
    for (int steps = 0; steps < LIBRARY_DEPTH_MAX && node != ROOT_NODE; steps++) {
        node = tree->nodes[node].parent;
        if (measures_know(&tree->nodes[node].measures, METRIC_CALLS))
            return node;
    }
    return ROOT_NODE;
}

static void weigh(struct evidence *evidence, const struct path_index *index, uint32_t above, uint32_t frame)
{
    const struct path_facts *facts = index->facts;
    uint32_t seen = path_index_find(index, frame, facts[above].first + 1, facts[above].end);
    uint32_t caller = counted_caller(index->tree, seen);
    if (caller == ROOT_NODE || facts[caller].depth > facts[above].depth + MOST_TAIL_CALLS)
        return;
    uint64_t samples = index->tree->nodes[seen].measures.values[METRIC_SAMPLES];
    if (caller == above) {
        evidence->seen_directly = true;
    } else if (caller == evidence->caller) {
        saturating_add_to(&evidence->samples, samples);
    } else if (samples > evidence->samples) {
        evidence->caller = caller;
        evidence->samples = samples;
    }
}

void find_library_callers(const struct path_index *index, const struct tree *sampled, struct match *matches)
{
    SCOPED_FREE struct evidence *evidence = allocate(sampled->count, sizeof(*evidence));
    SCOPED(map_deinit)
    struct map plain_calls = {0}; /* a caller that is on the stack explains what was seen under it */
    for (uint32_t i = 1; i < sampled->count; i++) {
        const struct node *node = &sampled->nodes[i];
        if (matches[i].kind != MATCH_UNCOUNTED)
            continue;
        bool is_entry = node->parent != ROOT_NODE && match_is_placed(&matches[node->parent]);
        uint32_t entry = evidence[i].entry = is_entry ? i : evidence[node->parent].entry;
        if (entry == ROOT_NODE)
            continue;
        uint32_t above = matches[sampled->nodes[entry].parent].node;
        map_add(&plain_calls, pair_key(above, sampled->nodes[entry].frame));
        weigh(&evidence[entry], index, above, node->frame);
    }
    for (uint32_t i = 1; i < sampled->count; i++)
        if (evidence[i].samples >= LEAST_SAMPLES && !evidence[i].seen_directly &&
            !map_has(&plain_calls, pair_key(evidence[i].caller, sampled->nodes[i].frame)))
            matches[i].node = evidence[i].caller;
}
