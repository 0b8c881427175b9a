#include "post/write/svg/picture.h"

#include "post/support/numbers.h"
#include "post/write/svg/describe.h"
#include "post/write/svg/label.h"
#include "post/write/svg/xml.h"

#include <math.h>
#include <string.h>

/* In pixels; viewer/graph.js has the same. A column suits a fixed-width font of 12 pixels. */
enum { PADDING = 3, BASELINE = 13, STRIP_HEIGHT = 4, BAND_TEXT_WIDTH = 330, FOOTER_HEIGHT = 28 };
static const double column_width = 7.25;
static const double nearly_all = 0.9;

size_t box_columns(const struct box *box)
{
    return box->width > 2 * PADDING ? (size_t)((box->width - 2 * PADDING) / column_width) : 0;
}

static double drawn_width(const struct box *box)
{
    return box->width - (box->width < 4 ? box->width / 4 : 1);
}

void write_box_rectangle(FILE *out, const struct box *box)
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

void write_box_strip(FILE *out, const struct box *box, const char *class)
{
    write_cover(out, box, class, box->x + drawn_width(box), drawn_width(box), STRIP_HEIGHT);
}

void write_last_seen(FILE *out, double right, unsigned top)
{
    fprintf(out, "<path class=\"last-seen\" d=\"M%.2f %ul-12-7v14z\"/>", right, top + ROW_HEIGHT / 2);
}

/* Waits are a strip, since a block would pass for another frame, unless they are nearly all of it. */
static void write_covers(FILE *out, const struct view *view, const struct box *box,
                         const struct figures *figures, uint64_t unknown)
{
    double width = drawn_width(box);
    if (unknown) {
        double part = width * (double)unknown / (double)box->weight;
        write_cover(out, box, "unknown", box->x + width, part, ROW_HEIGHT - 1);
        if (figures->flags & LAST_SEEN)
            write_last_seen(out, box->x + width, box->row * ROW_HEIGHT);
        width -= part;
    }
    double right = box->x + width;
    double total = figures->total_ns ? (double)figures->total_ns : 1;
    double blocked = draws_wait(view, METRIC_BLOCKED_NS) ? (double)figures->blocked_ns / total : 0;
    double preempted = draws_wait(view, METRIC_PREEMPTED_NS) ? (double)figures->preempted_ns / total : 0;
    write_cover(out, box, "blocked", right, blocked * width,
                blocked >= nearly_all ? ROW_HEIGHT - 1 : STRIP_HEIGHT);
    write_cover(out, box, "preempted", right - blocked * width, preempted * width,
                preempted >= nearly_all ? ROW_HEIGHT - 1 : STRIP_HEIGHT);
    write_cover(out, box, "doubt", right, figures->flags & UNCERTAIN ? width : 0, ROW_HEIGHT - 1);
}

void finish_box(FILE *out, const struct box *box, const char *label)
{
    unsigned y = box->row * ROW_HEIGHT;
    if (*label) {
        fprintf(out, "<text x=\"%.2f\" y=\"%u\">", box->x + PADDING, y + BASELINE);
        xml_write_bytes(out, label, strlen(label));
        fputs("</text>", out);
    }
    fputs("</g>\n", out);
}

static void write_frame(FILE *out, struct arena *arena, const struct outline *outline, const struct box *box)
{
    const struct view *view = outline->view;
    uint32_t node = outline->entries[box->entry].node;
    struct figures figures = figures_of(view, node);
    fprintf(out, "<g class=\"frame c%u t%u%s%s\"><title>", name_colour(view_frame(view, node)), figures.heat,
            figures.flags & UNINSTRUMENTED ? " uninstrumented" : "", figures.open ? " open" : "");
    describe_frame(out, view, node, &figures);
    write_box_rectangle(out, box);
    write_covers(out, view, box, &figures, outline->entries[box->entry].unknown);
    const uint64_t *calls = figures.flags & HAS_CALLS ? &figures.calls : NULL;
    finish_box(out, box, fit_label(arena, view_name(view, node), calls, box_columns(box)));
}

void write_group(FILE *out, struct arena *arena, const struct outline *outline, const struct box *box,
                 const char *classes)
{
    fprintf(out, "<g class=\"group%s\"><title>", classes);
    describe_group(out, outline->view, box->grouped, box->weight);
    write_box_rectangle(out, box);
    const char *label = arena_print(arena, "%s more", format_count(box->grouped).text);
    finish_box(out, box, strlen(label) <= box_columns(box) ? label : "");
}

static void write_box(FILE *out, struct arena *arena, const struct box *box, const void *outline)
{
    if (box->grouped)
        write_group(out, arena, outline, box, "");
    else
        write_frame(out, arena, outline, box);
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

void write_picture_with(FILE *out, const struct layout *layout, unsigned top, box_function *write,
                        const void *context)
{
    struct arena arena = {0};
    fprintf(out, "<g transform=\"translate(%d %u)\">\n", MARGIN, top);
    for (const struct box *box = layout->boxes; box < layout->boxes + layout->box_count; box++)
        write(out, &arena, box, context);
    for (size_t i = 0; i < layout->band_count && layout->bands[i].row < layout->row_count; i++)
        write_band(out, &layout->bands[i]);
    fprintf(out,
            "<text id=\"picture-footer\" x=\"%d\" y=\"%u\">%sMade by iflame. Open this file in a browser, "
            "with scripts on, to zoom and search.</text>\n</g>\n",
            GRAPH_WIDTH, picture_height(layout) - FOOTER_HEIGHT / 3,
            layout->goes_deeper ? "Deeper frames are not drawn here. " : "");
    arena_deinit(&arena);
}

void write_picture(FILE *out, const struct outline *outline, const struct layout *layout, unsigned top)
{
    write_picture_with(out, layout, top, write_box, outline);
}
