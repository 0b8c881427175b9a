#include "post/model/functions.h"

#include "post/support/numbers.h"

#include <stdlib.h>

bool *find_outermost_nodes(const struct view *view)
{
    bool *outermost = allocate(view->node_count, sizeof(*outermost));
    uint32_t *covered_until = allocate(view->profile->frames.count, sizeof(*covered_until));
    for (uint32_t i = 0; i < view->node_count; i++) {
        uint32_t frame = view->nodes[i].frame;
        outermost[i] = i >= covered_until[frame];
        if (outermost[i])
            covered_until[frame] = view->places[i].end;
    }
    free(covered_until);
    return outermost;
}

void function_add_node(struct function *function, const struct view *view, uint32_t node, bool is_outermost)
{
    const struct measures *measures = &view->nodes[node].measures;
    const struct place *place = &view->places[node];
    function->frame = view_frame(view, node);
    function->name = view_name(view, node);
    measures_add(&function->measures, measures);
    function->recursive |= !is_outermost || measures->values[METRIC_FOLDED];
    if (is_outermost) {
        function->total_ns = saturating_add(function->total_ns, place->total_ns);
        function->knows_total |= place->timed;
        function->total_estimated |= place->estimated;
    }
}

void functions_init(struct functions *functions, const struct view *view)
{
    uint32_t frame_count = view->profile->frames.count;
    *functions = (struct functions){.items = allocate(frame_count, sizeof(*functions->items))};
    bool *outermost = find_outermost_nodes(view);
    for (uint32_t i = 1; i < view->node_count; i++)
        if (view_frame(view, i)->kind != FRAME_THREAD)
            function_add_node(&functions->items[view->nodes[i].frame], view, i, outermost[i]);
    free(outermost);

    for (uint32_t i = 0; i < frame_count; i++)
        if (functions->items[i].frame)
            functions->items[functions->count++] = functions->items[i];
}

void functions_deinit(struct functions *functions)
{
    for (size_t i = 0; i < functions->count; i++)
        measures_deinit(&functions->items[i].measures);
    free(functions->items);
}
