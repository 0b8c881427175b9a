#include "post/view/call_sites.h"

#include "post/support/hash.h"
#include "post/view/fields.h"

#include <stdlib.h>

static uint64_t weight_of(const struct function *calls)
{
    enum metric metric = calls->view->settings.weight->metric;
    return metric == METRIC_CALLS ? shown_calls(calls).integer : calls->total.values[metric];
}

static int compare_sites(const void *left, const void *right)
{
    const struct function *a = &((const struct call_site *)left)->calls;
    const struct function *b = &((const struct call_site *)right)->calls;
    int order = compare_numbers(weight_of(b), weight_of(a));
    if (!order)
        order = compare_numbers(a->frame->site->line, b->frame->site->line);
    return order ? order : compare_numbers(a->frame->id, b->frame->id);
}

void call_sites_init(struct call_sites *sites, const struct view *view, const bool *callees, bool by_heading)
{
    size_t capacity = 0;
    *sites = (struct call_sites){.items = grow(NULL, &capacity, 1, sizeof(*sites->items))};
    const struct view *by_site = view->by_site;
    const struct frames *frames = &view->profile->frames;
    SCOPED(map_deinit) struct map indexes = {0};
    SCOPED_FREE uint32_t *covered_until = allocate(frames->count, sizeof(*covered_until));
    for (uint32_t i = 1, heading = ROOT_FRAME; by_site && i < by_site->node_count; i++) {
        const struct node *node = &by_site->nodes[i];
        uint32_t callee = frames_without_site(frames, node->frame);
        if (by_heading && node->parent == ROOT_NODE)
            heading = node->frame;
        bool is_outermost = i >= covered_until[callee];
        if (is_outermost)
            covered_until[callee] = by_site->places[i].end;
        if (callee == node->frame || (callees && !callees[callee]) || view_only_heads_counts(by_site, i))
            continue;
        uint32_t caller = frames_without_site(frames, by_site->nodes[node->parent].frame);
        uint64_t key = key_within_labels(by_site, i, hash_pair(pair_key(caller, node->frame), heading));
        uint32_t index = map_intern(&indexes, key, (uint32_t)sites->count);
        if (index == sites->count)
            APPEND_TO(sites->items, sites->count, capacity,
                      (struct call_site){{.caller = caller}, callee, heading});
        function_add_node(&sites->items[index].calls, by_site, i,
                          (struct outermost){is_outermost, is_outermost});
        sites->items[index].calls.view = view; /* which shares are of */
    }
    qsort(sites->items, sites->count, sizeof(*sites->items), compare_sites);
}

void call_sites_deinit(struct call_sites *sites)
{
    for (size_t i = 0; i < sites->count; i++)
        measures_deinit(&sites->items[i].calls.measures);
    free(sites->items);
}
