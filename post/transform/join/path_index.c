#include "post/transform/join/path_index.h"

#include "post/support/numbers.h"

#include <stdlib.h>

static struct path_facts *gather_facts(const struct tree *tree)
{
    struct path_facts *facts = allocate(tree->count, sizeof(*facts));
    SCOPED_FREE uint32_t *descendants = allocate(tree->count, sizeof(*descendants));
    for (uint32_t i = tree->count - 1; i > 0; i--)
        descendants[tree->nodes[i].parent] += descendants[i] + 1;
    /* A node's `end` grows over each of its children in turn. */
    facts[ROOT_NODE].end = 1;
    for (uint32_t i = 1; i < tree->count; i++) {
        struct path_facts *parent = &facts[tree->nodes[i].parent];
        facts[i].first = parent->end;
        facts[i].end = parent->end + 1;
        facts[i].depth = parent->depth + 1;
        parent->end += descendants[i] + 1;
    }
    return facts;
}

bool path_is_busier(const struct path_index *index, uint32_t a, uint32_t b)
{
    int order = compare_numbers(index->total_ns[a], index->total_ns[b]);
    if (!order)
        order = compare_numbers(index->total_calls[a], index->total_calls[b]);
    return order ? order > 0 : a < b;
}

static uint32_t likelier(const struct path_index *index, uint32_t a, uint32_t b)
{
    if (a == ROOT_NODE || b == ROOT_NODE)
        return a == ROOT_NODE ? b : a;
    if (index->facts[a].depth != index->facts[b].depth)
        return index->facts[a].depth < index->facts[b].depth ? a : b;
    return path_is_busier(index, a, b) ? a : b;
}

/* The calls under [truncated] are on no real path. */
static bool is_indexed(const struct path_index *index, const struct frames *frames, const struct node *node)
{
    const struct tree *tree = index->tree;
    return measures_counted_by_itself(&node->measures) == index->is_counted[node->frame] &&
           frame_is_function(&frames->items[node->frame]) &&
           frames->items[tree->nodes[node->parent].frame].kind != FRAME_TRUNCATED;
}

static void sort_by_frame(struct path_index *index, const struct frames *frames)
{
    const struct tree *tree = index->tree;
    SCOPED_FREE uint32_t *in_order = allocate(tree->count, sizeof(*in_order));
    for (uint32_t i = 1; i < tree->count; i++) {
        if (is_indexed(index, frames, &tree->nodes[i])) {
            in_order[index->facts[i].first] = i;
            index->frame_starts[tree->nodes[i].frame]++;
            index->count++;
        }
    }
    for (uint32_t frame = 0; frame < frames->count; frame++)
        index->frame_starts[frame + 1] += index->frame_starts[frame];

    index->winners = allocate(2 * (size_t)index->count + 1, sizeof(*index->winners));
    index->nodes = index->winners + index->count;
    for (uint32_t i = tree->count - 1; i > 0; i--)
        if (in_order[i])
            index->nodes[--index->frame_starts[tree->nodes[in_order[i]].frame]] = in_order[i];
}

void path_index_init(struct path_index *index, const struct tree *tree, const struct frames *frames)
{
    *index = (struct path_index){
        .tree = tree,
        .frames = frames,
        .facts = gather_facts(tree),
        .total_ns = tree_totals(tree, METRIC_SELF_NS),
        .total_calls = tree_totals(tree, METRIC_CALLS),
        .frame_starts = allocate((size_t)frames->count + 1, sizeof(uint32_t)),
        .is_counted = allocate(frames->count, sizeof(bool)),
        .is_folded = allocate(frames->count, sizeof(bool)),
    };
    for (const struct node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        index->is_counted[node->frame] |=
            measures_counted_by_itself(&node->measures) && frame_is_function(&frames->items[node->frame]);
        index->is_folded[node->frame] |= node->measures.values[METRIC_FOLDED] != 0;
    }
    sort_by_frame(index, frames);
    for (size_t i = index->count; i-- > 1;)
        index->winners[i] = likelier(index, index->winners[2 * i], index->winners[2 * i + 1]);
}

void path_index_deinit(struct path_index *index)
{
    free(index->facts);
    free(index->total_ns);
    free(index->total_calls);
    free(index->frame_starts);
    free(index->winners);
    free(index->is_counted);
    free(index->is_folded);
}

/* Where in `nodes` the frame's first node from this depth-first number on is. */
static size_t position_of(const struct path_index *index, uint32_t frame, uint32_t number)
{
    size_t low = index->frame_starts[frame];
    for (size_t high = index->frame_starts[frame + 1]; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->facts[index->nodes[middle]].first < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t path_index_find(const struct path_index *index, uint32_t frame, uint32_t first, uint32_t end)
{
    uint32_t best = ROOT_NODE;
    size_t low = index->count + position_of(index, frame, first);
    for (size_t high = index->count + position_of(index, frame, end); low < high; low /= 2, high /= 2) {
        if (low % 2)
            best = likelier(index, best, index->winners[low++]);
        if (high % 2)
            best = likelier(index, best, index->winners[--high]);
    }
    return best;
}
