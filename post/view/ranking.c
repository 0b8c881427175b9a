#include "post/view/ranking.h"

#include "post/support/numbers.h"

#include <stdlib.h>

static int compare_ranks(const void *left, const void *right)
{
    const struct rank *a = left;
    const struct rank *b = right;
    if (a->weight != b->weight)
        return compare_numbers(b->weight, a->weight);
    return a->depth != b->depth ? compare_numbers(a->depth, b->depth) : compare_numbers(a->node, b->node);
}

/* It takes half of the whole, or a fifth among several runs. The HTML viewer does the same. */
uint64_t *weigh_unknown_time(const struct view *view)
{
    if (!(view->sums.marks & MARK_LAST_SEEN) || !view_is_open_ended(view, view->settings.weight->metric))
        return NULL;
    uint64_t *unknown = allocate(view->node_count, sizeof(*unknown));
    for (uint32_t i = view->node_count - 1; i > 0; i--) {
        unknown[i] += (view->nodes[i].measures.marks & MARK_LAST_SEEN) != 0;
        unknown[view->nodes[i].parent] += unknown[i];
    }
    uint64_t all =
        view->places[ROOT_NODE].total_weight / (count_merged_runs(view->profile->runs) > 1 ? 4 : 1);
    uint64_t each = 1 + all / (unknown[ROOT_NODE] ? unknown[ROOT_NODE] : 1);
    for (uint32_t i = 0; i < view->node_count; i++)
        unknown[i] *= each;
    return unknown;
}

struct rank *rank_nodes(const struct view *view, const uint64_t *unknown)
{
    struct rank *ranks = allocate(view->node_count, sizeof(*ranks));
    for (uint32_t i = 0; i < view->node_count; i++)
        ranks[i] = (struct rank){saturating_add(view->places[i].total_weight, unknown ? unknown[i] : 0),
                                 view->places[i].depth, i};
    qsort(ranks, view->node_count, sizeof(*ranks), compare_ranks);
    return ranks;
}
