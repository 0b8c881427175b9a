/* The static graph, which is all that shows where scripts do not run. */
#include "post/support/numbers.h"
#include "post/write/svg/document.h"
#include "post/write/svg/xml.h"

#include <math.h>
#include <string.h>

/* In pixels; post/viewer/svg/graph.js has the same. A column suits a fixed-width font of 12 pixels. */
enum { PADDING = 3, BASELINE = 13, STRIP_HEIGHT = 4, BAND_TEXT_WIDTH = 330, FOOTER_HEIGHT = 28 };
static const double column_width = 7.25;
static const double nearly_all = 0.9;

static size_t box_columns(const struct box *box)
{
    return box->width > 2 * PADDING ? (size_t)((box->width - 2 * PADDING) / column_width) : 0;
}

static double drawn_width(const struct box *box)
{
    return box->width - (box->width < 4 ? box->width / 4 : 1);
}

/* Ends the title, which is the tooltip. */
static void write_rectangle(FILE *out, const struct box *box)
{
    fprintf(out, "</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" rx=\"2\"/>", box->x,
            box->row * ROW_HEIGHT, drawn_width(box), ROW_HEIGHT - 1);
}

/* Covers the lower part of a box, `width` pixels up to `right`, if that can be seen. */
static void write_cover(FILE *out, const struct box *box, const char *class, double right, double width,
                        int height)
{
    if (width >= 1)
        fprintf(out, "<path class=\"%s\" d=\"M%.2f %uh%.2fv%dH%.2fz\"/>", class, right,
                (box->row + 1) * ROW_HEIGHT - 1, -width, -height, right);
}

void write_last_seen(FILE *out, double right, unsigned top)
{
    fprintf(out, "<path class=\"last-seen\" d=\"M%.2f %ul-12-7v14z\"/>", right, top + ROW_HEIGHT / 2);
}

/* Waits are a strip, since a block would pass for another frame, unless they are nearly all of it. */
static void write_covers(FILE *out, const struct box *box, const struct look *look, uint64_t unknown)
{
    double width = drawn_width(box);
    if (unknown) {
        double part = width * (double)unknown / (double)box->weight;
        write_cover(out, box, "unknown", box->x + width, part, ROW_HEIGHT - 1);
        if (look->last_seen)
            write_last_seen(out, box->x + width, box->row * ROW_HEIGHT);
        width -= part;
    }
    double right = box->x + width;
    double blocked = look->blocked, preempted = look->preempted;
    write_cover(out, box, "blocked", right, blocked * width,
                blocked >= nearly_all ? ROW_HEIGHT - 1 : STRIP_HEIGHT);
    write_cover(out, box, "preempted", right - blocked * width, preempted * width,
                preempted >= nearly_all ? ROW_HEIGHT - 1 : STRIP_HEIGHT);
    write_cover(out, box, "doubt", right, look->uncertain ? width : 0, ROW_HEIGHT - 1);
    if (look->strip)
        write_cover(out, box, look->strip, right, width, STRIP_HEIGHT);
}

static void finish_box(FILE *out, const struct box *box, const char *label)
{
    unsigned y = box->row * ROW_HEIGHT;
    if (*label) {
        fprintf(out, "<text x=\"%.2f\" y=\"%u\">", box->x + PADDING, y + BASELINE);
        xml_write(out, label);
        fputs("</text>", out);
    }
    fputs("</g>\n", out);
}

static void write_frame(FILE *out, struct arena *arena, const struct flame_graph *graph,
                        const struct box *box)
{
    const struct entry *entry = &graph->outline.entries[box->entry];
    struct look look = {0};
    graph->describe(&look, arena, graph, entry->node);
    struct function_texts function = function_texts_of(arena, graph->outline.view, entry->node);
    const char *heading = graph->keeps_long_titles ? function.name : function.heading;
    fprintf(out, "<g class=\"frame %s\"><title>", look.classes);
    xml_write(out, heading);
    for (size_t i = 0; i < look.row_count; i++)
        xml_write_row(out, look.rows[i].term, look.rows[i].value);
    const struct function_totals *totals =
        totals_of_frame(&graph->totals, graph->outline.view->nodes[entry->node].frame);
    const char *sums = totals && totals->node_count > 1 ? describe_totals(arena, totals) : NULL;
    if (sums)
        xml_write_row(out, totals_term(arena, totals), sums);
    if (function.source)
        xml_write_row(out, "source", function.source);
    if (strcmp(heading, function.name) != 0)
        xml_write_row(out, "in full", function.name);
    write_rectangle(out, box);
    write_covers(out, box, &look, entry->unknown);
    const char *name = view_name(graph->outline.view, entry->node);
    finish_box(out, box,
               look.tags.sign
                   ? fit_change_label(arena, name, look.tags, box_columns(box))
                   : fit_label(arena, name, look.has_calls ? &look.calls : NULL, box_columns(box)));
}

/* A group stands for the narrowest children of its entry, of which some may not be in the outline. */
static bool group_holds_change(const struct flame_graph *graph, const struct box *box)
{
    const struct entry *entries = graph->outline.entries;
    const struct entry *parent = &entries[box->entry];
    uint32_t after_last_change = 0;
    bool has_change = false;
    for (uint32_t child = parent->first_child; child; child = entries[child].next_sibling) {
        bool changed = graph->changed[entries[child].node];
        after_last_change = changed ? 0 : after_last_change + 1;
        has_change |= changed;
    }
    return has_change && after_last_change < box->grouped - parent->omitted;
}

static void write_group(FILE *out, struct arena *arena, const struct flame_graph *graph,
                        const struct box *box)
{
    struct number count = format_count(box->grouped);
    fprintf(out, "<g class=\"group%s\"><title>%s frame%s too narrow to draw",
            graph->changed && group_holds_change(graph, box) ? " holds-change" : "", count.text,
            plural(box->grouped));
    xml_write_row(out, "share",
                  format_share(box->weight, graph->outline.view->places[ROOT_NODE].total_weight).text);
    write_rectangle(out, box);
    const char *label = arena_print(arena, "%s more", count.text);
    finish_box(out, box, strlen(label) <= box_columns(box) ? label : "");
}

static void write_band(FILE *out, const struct band *band)
{
    unsigned y = band->row * ROW_HEIGHT;
    double width = fmax(band->right - band->left, BAND_TEXT_WIDTH);
    double x = fmin(band->left, GRAPH_WIDTH - width);
    fprintf(out,
            "<g class=\"band\"><rect x=\"%.2f\" y=\"%u.5\" width=\"%.2f\" height=\"%d\" rx=\"2\"/>"
            "<text x=\"%.2f\" y=\"%u\">⋮ %s more levels of the same recursion</text></g>\n",
            x + 0.5, y, width - 2, ROW_HEIGHT - 2, x + PADDING, y + BASELINE, format_count(band->count).text);
}

unsigned picture_height(const struct layout *layout)
{
    return layout->row_count * ROW_HEIGHT + FOOTER_HEIGHT;
}

void write_picture(FILE *out, const struct flame_graph *graph, const struct layout *layout, unsigned top)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    fprintf(out, "<g transform=\"translate(%d %u)\">\n", MARGIN, top);
    for (const struct box *box = layout->boxes; box < layout->boxes + layout->box_count; box++)
        (box->grouped ? write_group : write_frame)(out, &arena, graph, box);
    for (size_t i = 0; i < layout->band_count && layout->bands[i].row < layout->row_count; i++)
        write_band(out, &layout->bands[i]);
    fprintf(out,
            "<text id=\"picture-footer\" x=\"%d\" y=\"%u\">%sMade by iflame. Open this file in a browser, "
            "with scripts on, to zoom and search.</text>\n</g>\n",
            GRAPH_WIDTH, picture_height(layout) - FOOTER_HEIGHT / 3,
            layout->goes_deeper ? "Deeper frames are not drawn here. " : "");
}
