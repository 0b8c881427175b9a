#include "post/write/svg/outline.h"

#include "post/support/numbers.h"
#include "post/view/ranking.h"

#include <stdlib.h>

void outline_init(struct outline *outline, const struct view *view, bool shows_unknown_time)
{
    uint32_t count = view->node_count > OUTLINE_MOST_PATHS ? OUTLINE_MOST_PATHS + 1 : view->node_count;
    struct entry *entries = allocate(count, sizeof(*entries));
    *outline = (struct outline){view, entries, count};

    SCOPED_FREE uint64_t *unknown = shows_unknown_time ? weigh_unknown_time(view) : NULL;
    SCOPED_FREE struct rank *ranks = rank_nodes(view, unknown);
    SCOPED_FREE uint32_t *rank_of_node = allocate(view->node_count, sizeof(*rank_of_node));
    for (uint32_t i = 0; i < view->node_count; i++)
        rank_of_node[ranks[i].node] = i;

    /* Backwards, because each child is put at the front of its parent's list. */
    for (uint32_t i = view->node_count - 1; i > 0; i--) {
        uint32_t parent = rank_of_node[view->nodes[ranks[i].node].parent];
        if (i < count) {
            entries[i].node = ranks[i].node;
            entries[i].weight = ranks[i].weight;
            entries[i].unknown = unknown ? unknown[ranks[i].node] : 0;
            entries[i].parent = parent;
            entries[i].next_sibling = entries[parent].first_child;
            entries[parent].first_child = i;
        } else if (parent < count) {
            entries[parent].omitted++;
            saturating_add_to(&entries[parent].omitted_weight, ranks[i].weight);
        }
    }
    entries[0].weight = ranks[0].weight;
    entries[0].unknown = unknown ? unknown[ROOT_NODE] : 0;
}

void outline_deinit(struct outline *outline)
{
    free(outline->entries);
}
