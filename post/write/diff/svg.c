/* A diff as a flame graph. Its frames are as wide as both sides together, so that what appeared and what
 * vanished are both there, and are coloured by what changed. */
#include "post/support/numbers.h"
#include "post/write/diff/cells.h"
#include "post/write/diff/notes.h"
#include "post/write/diff/writer.h"
#include "post/write/svg/document.h"
#include "post/write/svg/font.h"
#include "post/write/svg/legend.h"

#include <stdlib.h>

enum { MOST_WARNINGS = 6 };

/* The root's width, in units that are fine enough for any zoom and exact in JavaScript. */
static const double whole_width = 0x1p40;

/* post/viewer/svg/diff.css, which the build embeds. */
extern const unsigned char svg_diff_style[];

struct diff_context {
    const struct diff *diff;
    struct diff_terms terms;
};

/* Returns the view's places with the mean of the two sides for their weights, whereas its own are sums over
 * runs, and not normalised. The caller frees the array. */
static struct place *weigh_both_sides(const struct diff_paths *paths)
{
    const struct view *view = &paths->view;
    const double *whole = paths->entries[ROOT_NODE].total.values;
    double sum = whole[BEFORE] + whole[AFTER];
    struct place *places = allocate(view->node_count, sizeof(*places));
    for (uint32_t i = 0; i < view->node_count; i++) {
        const double *values = paths->entries[i].total.values;
        places[i] = view->places[i];
        places[i].total_weight =
            sum > 0 ? scale_number(1, whole_width * (values[BEFORE] + values[AFTER]) / sum) : 0;
        if (i != ROOT_NODE)
            places[i].total_weight =
                least_number(places[i].total_weight, places[view->nodes[i].parent].total_weight);
    }
    return places;
}

static void list_notes(struct flame_graph *graph, const struct diff *diff, const struct gates *gates)
{
    const struct diff_notes notes = diff_notes_of(&graph->arena, diff, gates);
    for (size_t i = 0; i < notes.verdict.count; i++)
        add_graph_note(&graph->above, "note verdict", notes.verdict.items[i]);
    for (size_t i = 0; i < notes.findings.count; i++)
        add_graph_note(&graph->above, "note finding", notes.findings.items[i]);
    /* The script moves all of the class "context" below the graph. */
    for (size_t i = 0; i < least_number(notes.warnings.count, MOST_WARNINGS); i++)
        add_graph_note(&graph->above, "warning context",
                       arena_print(&graph->arena, "Warning: %s", notes.warnings.items[i]));
    note_omitted_warnings(graph, "warning context", notes.warnings.count, MOST_WARNINGS);
    for (size_t i = 0; i < notes.context.count; i++)
        add_graph_note(&graph->below, "note context", notes.context.items[i]);
    note_omitted_paths(graph, &graph->below, "note context");
}

static void write_tone_legend(FILE *out, const struct flame_graph *graph)
{
    static const enum tone order[] = {TONE_MORE_CALLS, TONE_FEWER_CALLS, TONE_MORE_WEIGHT, TONE_LESS_WEIGHT,
                                      TONE_APPEARED,   TONE_VANISHED,    TONE_SAME};
    const struct diff_context *context = graph->context;
    unsigned x = 0;
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const struct tone_info *info = &tone_infos[order[i]];
        const char *term = context->terms.tones[order[i]];
        if (*term)
            x = write_swatch(out, x, info->class,
                             print_number("%s%s%s", info->sign, *info->sign ? " " : "", term).text);
    }
    write_swatch(out, x, "group holds-change", "narrow, changed");
}

/* post/viewer/html/diff/change.js makes the same rows for the page. */
static void describe_change(struct look *look, struct arena *arena, const struct flame_graph *graph,
                            uint32_t node)
{
    static const enum diff_cell rows[] = {CELL_CALLS,   CELL_TOTAL,      CELL_BY_COUNT,
                                          CELL_BY_COST, CELL_DETECTABLE, CELL_SELF};
    const struct diff_context *context = graph->context;
    struct diff_cells cells = diff_cells_of_node(arena, context->diff, node);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *term = font_cut(arena, context->terms.cells[rows[i]], LONGEST_TEXT_COLUMNS);
        const char *const *texts = cells.texts + rows[i];
        if (*texts[0] && rows[i] < CELL_BY_COUNT)
            add_tooltip_row(look, term, "%s → %s (%s)", texts[BEFORE], texts[AFTER], texts[SIDE_COUNT]);
        else if (*texts[0])
            add_tooltip_row(look, term, "%s", texts[0]);
    }
    const struct tone_info *tone = &tone_infos[cells.tone];
    snprintf(look->classes, sizeof(look->classes), "%s", tone->class);
    look->tags = (struct change_tags){tone->sign, cells.texts[CELL_COUNT_TAG], cells.texts[CELL_WEIGHT_TAG]};
    /* A weight that went against the count needs a mark of its own. */
    if ((cells.tone == TONE_MORE_CALLS && cells.weight_tone == TONE_LESS_WEIGHT) ||
        (cells.tone == TONE_FEWER_CALLS && cells.weight_tone == TONE_MORE_WEIGHT))
        look->strip = tone_infos[cells.weight_tone].class;
    look->rank = context->diff->path_ranks[node];
}

void write_diff_svg(FILE *out, const struct diff *diff, const struct gates *gates,
                    const struct write_options *options)
{
    (void)options;
    struct view view = diff->paths->view;
    view.places = weigh_both_sides(diff->paths);
    SCOPED_FREE bool *changed = diff_changed_branches(diff->paths);
    SCOPED(flame_graph_deinit)
    struct flame_graph graph = {
        .more_style = (const char *)svg_diff_style,
        .legend_height = LEGEND_LINE_HEIGHT,
        .write_legend = write_tone_legend,
        .describe = describe_change,
        .changed = changed,
        .keeps_long_titles = true,
    };
    outline_init(&graph.outline, &view, false);
    const struct diff_context context = {diff, diff_terms_of(&graph.arena, diff)};
    const char *facts = arena_print(
        &graph.arena, "width is %s, before and after together · only what is above the noise is coloured%s",
        context.terms.widths, *context.terms.tones[TONE_MORE_CALLS] ? " · ×N→M: calls before and after" : "");
    graph.context = &context;
    graph.title = context.terms.title;
    graph.facts = font_cut(&graph.arena, facts, LINE_COLUMNS);
    list_notes(&graph, diff, gates);
    write_flame_graph(out, &graph);

    free(view.places);
}
