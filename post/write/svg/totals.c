#include "post/write/svg/totals.h"

#include "post/support/numbers.h"
#include "post/view/fields.h"
#include "post/write/svg/font.h"

#include <stdlib.h>
#include <string.h>

enum { MEANING_COLUMNS = 40 };

/* A function with less of the weight than this is not worth listing. */
static const double least_top_share = 0.001;

static void add_node(struct function_totals *function, const struct view *view, uint32_t node,
                     const struct outermost *outermost)
{
    function->node_count++;
    if (!view->settings.inverted) {
        function_add_node(&function->sums, view, node, outermost[node]);
    } else if (view_is_top(view, node)) {
        const struct measures own = view_total(view, node);
        measures_add_sums(&function->sums.measures, &own);
    }
    function->self_weight = function->sums.measures.values[view->settings.weight->metric];
}

static int compare_self_weights(const void *left, const void *right)
{
    const struct function_totals *a = left, *b = right;
    int order = compare_numbers(b->self_weight, a->self_weight);
    if (!order)
        order = strcmp(a->sums.name, b->sums.name);
    return order ? order : compare_numbers(a->node, b->node);
}

void totals_init(struct totals *totals, const struct view *view)
{
    uint32_t *places = allocate(view->profile->frames.count, sizeof(*places));
    *totals = (struct totals){.place_of_frame = places};
    SCOPED_FREE struct outermost *outermost = view->settings.inverted ? NULL : find_outermost_nodes(view);
    for (uint32_t node = 1; node < view->node_count; node++) {
        if (view_is_above_calls(view, node))
            continue;
        uint32_t *place = &places[view->nodes[node].frame];
        if (!*place) {
            struct function sums = {
                .view = view, .frame = view_frame(view, node), .name = view_name(view, node)};
            APPEND(totals, (struct function_totals){.sums = sums, .node = node});
            *place = (uint32_t)totals->count;
        }
        add_node(&totals->items[*place - 1], view, node, outermost);
    }
    if (totals->count)
        qsort(totals->items, totals->count, sizeof(*totals->items), compare_self_weights);

    double least = least_top_share * (double)view->places[ROOT_NODE].total_weight;
    for (uint32_t i = 0; i < totals->count; i++) {
        places[view->nodes[totals->items[i].node].frame] = i + 1;
        totals->top_count += i < MOST_TOP_FUNCTIONS && (double)totals->items[i].self_weight > least;
    }
}

void totals_deinit(struct totals *totals)
{
    for (size_t i = 0; i < totals->count; i++)
        measures_deinit(&totals->items[i].sums.measures);
    free(totals->items);
    free(totals->place_of_frame);
}

const struct function_totals *totals_of_frame(const struct totals *totals, uint32_t frame)
{
    uint32_t place = totals->count ? totals->place_of_frame[frame] : 0;
    return place ? &totals->items[place - 1] : NULL;
}

const char *totals_term(struct arena *arena, const struct function_totals *function)
{
    if (function->sums.view->settings.inverted)
        return "itself, in all";
    return function->node_count == 1
               ? "in its one frame"
               : arena_print(arena, "in all %s frames", format_count(function->node_count).text);
}

/* Adds "self ~1.20 ms (3.0%)" to a text, if the value is known. */
static const char *add_figure(struct arena *arena, const char *text, const struct view *view,
                              const struct weight *weight, const char *term, struct value value)
{
    if (value.type == VALUE_UNKNOWN)
        return text;
    const char *meaning = weight->metric == METRIC_SELF_NS
                              ? ""
                              : arena_print(arena, " of %s%s", weight->unit == UNIT_COUNT ? "all " : "",
                                            font_cut(arena, weight->meaning, MEANING_COLUMNS));
    return arena_join(arena, text, " · ",
                      arena_print(arena, "%s %s%s (%s%s)", term,
                                  inexact_signs(value.open_ended, value.estimated || value.too_low),
                                  format_weight(weight, (double)value.integer).text,
                                  format_share(value.integer, view_sum(view, weight->metric)).text,
                                  view_is_open_ended(view, weight->metric) ? " of the known time" : meaning));
}

const char *describe_totals(struct arena *arena, const struct function_totals *function)
{
    const struct function *sums = &function->sums;
    const struct view *view = sums->view;
    const char *text = NULL;
    struct value calls = shown_calls(sums);
    if (calls.type != VALUE_UNKNOWN) {
        bool lacks_some =
            sums->measures.marks & MARK_UNINSTRUMENTED && !measures_uninstrumented(&sums->measures);
        text = arena_print(arena, "%s%s call%s", lacks_some ? "at least " : "",
                           format_count(calls.integer).text, plural(calls.integer));
    }
    /* Where width is calls, the count has said it all, and times are what is left to tell. */
    const struct weight *weight = weight_of_costs(view->settings.weight);
    text = add_figure(arena, text, view, weight, "total", total_value(sums, weight->metric));
    return add_figure(arena, text, view, weight, "self", self_value(sums, weight->metric));
}
