#include "post/write/svg/top.h"

#include "post/support/numbers.h"
#include "post/view/fields.h"
#include "post/write/svg/colours.h"
#include "post/write/svg/font.h"
#include "post/write/svg/layout.h"
#include "post/write/svg/xml.h"

/* The picture has two rows of four, below a heading. */
enum { ACROSS = 4, MOST_DRAWN = 2 * ACROSS, LABEL_COLUMNS = 32, MEANING_COLUMNS = 40 };

/* In pixels. */
enum { CELL_WIDTH = GRAPH_WIDTH / ACROSS, SWATCH_WIDTH = 56, BASELINE = 13, GAP = 4 };

struct top_look top_look_of(struct arena *arena, const struct function_totals *function)
{
    const struct function *sums = &function->sums;
    const struct view *view = sums->view;
    enum metric metric = view->settings.weight->metric;
    struct value self = self_value(sums, metric), calls = shown_calls(sums);
    struct share share = self_share(sums);
    const char sign[] = {share.sign, 0};
    bool uninstrumented = view_knows(view, METRIC_CALLS) && measures_uninstrumented(&sums->measures);
    return (struct top_look){
        .classes = arena_print(arena, "c%u t%u%s", name_colour(sums->frame), NO_COLOUR,
                               uninstrumented ? " uninstrumented" : ""),
        .share =
            arena_print(arena, "%s%s", *sign ? sign : inexact_signs(false, self.estimated || self.too_low),
                        format_share(function->self_weight, view_sum(view, metric)).text),
        .uncertain = share.uncertain,
        .has_calls = calls.type != VALUE_UNKNOWN,
        .calls = calls.integer,
    };
}

unsigned top_functions_height(const struct totals *totals)
{
    unsigned rows = ((unsigned)least_number(totals->top_count, MOST_DRAWN) + ACROSS - 1) / ACROSS;
    return rows ? (1 + rows) * ROW_HEIGHT + 2 * GAP : 0;
}

static void write_top_function(FILE *out, const struct function_totals *function, unsigned x, unsigned y)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    struct top_look look = top_look_of(&arena, function);
    fprintf(out, "<g transform=\"translate(%u %u)\"><rect class=\"%s\" width=\"%d\" height=\"%d\" rx=\"2\"/>",
            x, y, look.classes, SWATCH_WIDTH, ROW_HEIGHT - 2);
    if (look.uncertain)
        fprintf(out, "<rect class=\"doubt\" width=\"%d\" height=\"%d\"/>", SWATCH_WIDTH, ROW_HEIGHT - 2);
    fprintf(out, "<text class=\"share\" x=\"%d\" y=\"%d\">", SWATCH_WIDTH - GAP, BASELINE);
    xml_write(out, look.share);
    fprintf(out, "</text><text x=\"%d\" y=\"%d\">", SWATCH_WIDTH + GAP, BASELINE);
    xml_write(out,
              fit_label(&arena, function->sums.name, look.has_calls ? &look.calls : NULL, LABEL_COLUMNS));
    fputs("</text><title>", out);
    xml_write(out, font_cut(&arena, function->sums.name, LONGEST_TEXT_COLUMNS));
    xml_write_row(out, totals_term(&arena, function), describe_totals(&arena, function));
    fputs("</title></g>\n", out);
}

void write_top_functions(FILE *out, const struct flame_graph *graph, unsigned top)
{
    const struct totals *totals = &graph->totals;
    if (!totals->top_count)
        return;
    SCOPED(arena_deinit) struct arena arena = {0};
    const struct weight *weight = graph->outline.view->settings.weight;
    fprintf(out, "<text id=\"picture-top-heading\" x=\"%d\" y=\"%u\">Top functions by ", MARGIN,
            top + BASELINE);
    xml_write(out, font_cut(&arena, weight->meaning, MEANING_COLUMNS));
    fprintf(out, "%s</text>\n<g id=\"picture-top\">\n",
            weight->metric == METRIC_CALLS ? "" : ", without their callees");
    for (unsigned i = 0; i < least_number(totals->top_count, MOST_DRAWN); i++)
        write_top_function(out, &totals->items[i], MARGIN + i % ACROSS * CELL_WIDTH,
                           top + (1 + i / ACROSS) * ROW_HEIGHT);
    fputs("</g>\n", out);
}
