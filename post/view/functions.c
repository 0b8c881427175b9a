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

static bool is_chosen(const struct view *view, uint32_t node, const bool *chosen, uint32_t frame_count)
{
    return view->nodes[node].frame < frame_count && chosen[view->nodes[node].frame];
}

bool *find_strayed_calls(const struct view *view, const bool *chosen, uint32_t frame_count)
{
    bool *has_strays = allocate(view->node_count, sizeof(*has_strays));
    SCOPED_FREE bool *leads_to_chosen = allocate(view->node_count, sizeof(*leads_to_chosen));
    for (uint32_t i = view->node_count - 1; i > 0; i--) {
        const struct node *node = &view->nodes[i];
        leads_to_chosen[i] |= is_chosen(view, i, chosen, frame_count);
        leads_to_chosen[node->parent] |= leads_to_chosen[i];
        has_strays[i] = view_frame(view, node->parent)->kind == FRAME_TRUNCATED
                            ? node->measures.values[METRIC_CALLS]
                            : leads_to_chosen[i] && node->measures.values[METRIC_FOLDED];
    }
    return has_strays;
}

/* Which nodes lie within a call of the function of --per-call. Both arrays are NULL without that option. */
struct insides {
    bool *is_inside, *has_strays;
};

static struct insides find_insides(const struct view *view)
{
    const struct per_call *unit = &view->settings.per_call;
    if (!unit->calls)
        return (struct insides){0};
    bool *is_inside = allocate(view->node_count, sizeof(*is_inside));
    bool *has_strays = find_strayed_calls(view, unit->is_frame, unit->frame_count);
    for (uint32_t i = 1; i < view->node_count; i++) {
        uint32_t parent = view->nodes[i].parent;
        is_inside[i] = is_inside[parent] || is_chosen(view, parent, unit->is_frame, unit->frame_count);
        has_strays[i] |= has_strays[parent]; /* a folded call takes its callees with it */
    }
    return (struct insides){is_inside, has_strays};
}

static void insides_deinit(struct insides *insides)
{
    free(insides->is_inside);
    free(insides->has_strays);
}

static void add_calls_inside(struct function *function, uint32_t node, const struct insides *insides)
{
    const struct view *view = function->view;
    const struct per_call *unit = &view->settings.per_call;
    const struct measures *measures = &view->nodes[node].measures;
    if (insides->is_inside[node] || is_chosen(view, node, unit->is_frame, unit->frame_count))
        saturating_add_to(&function->calls_inside, measures->values[measures_count_metric(measures)]);
    else
        function->calls_inside_too_low |= insides->has_strays[node];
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
    SCOPED(insides_deinit) struct insides insides = find_insides(view);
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
        if (insides.is_inside)
            add_calls_inside(&functions->items[index], i, &insides);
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
