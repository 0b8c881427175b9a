#include "post/view/functions.h"

#include "post/support/hash.h"
#include "post/support/numbers.h"

#include <stdlib.h>

/* Nodes come depth first, so a frame's outermost node covers all up to its end. */
static bool claim(uint32_t *covered_until, const struct view *view, uint32_t node)
{
    uint32_t *until = &covered_until[view->nodes[node].frame];
    if (node < *until)
        return false;
    *until = view->places[node].end;
    return true;
}

struct outermost *find_outermost_nodes(const struct view *view)
{
    struct outermost *outermost = allocate(view->node_count, sizeof(*outermost));
    SCOPED_FREE uint32_t *by_any = allocate(view->profile->frames.count, sizeof(*by_any));
    SCOPED_FREE uint32_t *by_counted = allocate(view->profile->frames.count, sizeof(*by_counted));
    for (uint32_t i = 0; i < view->node_count; i++) {
        outermost[i].of_all = claim(by_any, view, i);
        const struct measures *measures = &view->nodes[i].measures;
        bool is_counted = measures_know(measures, METRIC_CALLS) || measures->marks & MARK_COUNTED_APART;
        outermost[i].of_counted = is_counted && claim(by_counted, view, i);
    }
    return outermost;
}

void function_add_node(struct function *function, const struct view *view, uint32_t node,
                       struct outermost outermost)
{
    const struct measures *measures = &view->nodes[node].measures;
    const struct place *place = &view->places[node];
    function->view = view;
    function->frame = view_frame(view, node);
    function->name = view_name(view, node);
    function->labels = view_labels(view, node);
    measures_add(&function->measures, measures);
    function->recursive |= !outermost.of_all || measures->values[METRIC_FOLDED];
    if (outermost.of_all) {
        const struct measures total = view_total(view, node);
        measures_add_sums(&function->total, &total);
        function->total_estimated |= place->estimated;
        function->total_sampled |= place->sampled;
    }
    if (outermost.of_counted) {
        saturating_add_to(&function->counted_ns, view_total_value(view, node, METRIC_SELF_NS));
        function->counted_ns_mixed |= (measures->marks & MARK_UNINSTRUMENTED) != 0;
    }
}

uint64_t key_within_labels(const struct view *view, uint32_t node, uint64_t key)
{
    const char *labels = view_labels(view, node);
    return labels ? hash_pair(key, (uintptr_t)labels) : key;
}

/* With `callees`, takes only the frames that it marks, and keeps their callers apart. */
void functions_init_by_caller(struct functions *functions, const struct view *view, const bool *callees)
{
    size_t capacity = 0;
    *functions = (struct functions){.items = grow(NULL, &capacity, 1, sizeof(*functions->items))};
    SCOPED(map_deinit) struct map indexes = {0};
    SCOPED_FREE struct outermost *outermost = find_outermost_nodes(view);
    for (uint32_t i = 1; i < view->node_count; i++) {
        const struct node *node = &view->nodes[i];
        if (view_is_above_calls(view, i) || view_only_heads_counts(view, i) ||
            (callees && !callees[node->frame]))
            continue;
        uint32_t caller = callees ? view->nodes[node->parent].frame : ROOT_FRAME;
        uint32_t next = (uint32_t)functions->count;
        uint32_t index =
            map_intern(&indexes, key_within_labels(view, i, pair_key(caller, node->frame)), next);
        if (index == next)
            APPEND_TO(functions->items, functions->count, capacity, (struct function){.caller = caller});
        function_add_node(&functions->items[index], view, i, outermost[i]);
    }
}

void functions_init(struct functions *functions, const struct view *view)
{
    functions_init_by_caller(functions, view, NULL);
}

void functions_deinit(struct functions *functions)
{
    for (size_t i = 0; i < functions->count; i++)
        measures_deinit(&functions->items[i].measures);
    free(functions->items);
}
