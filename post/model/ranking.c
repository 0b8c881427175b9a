#include "post/model/ranking.h"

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

struct rank *rank_nodes(const struct view *view)
{
    struct rank *ranks = allocate(view->node_count, sizeof(*ranks));
    for (uint32_t i = 0; i < view->node_count; i++)
        ranks[i] = (struct rank){view->places[i].total_weight, view->places[i].depth, i};
    qsort(ranks, view->node_count, sizeof(*ranks), compare_ranks);
    return ranks;
}
