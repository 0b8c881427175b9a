/* Writes the SVG file of a flame graph. The same graph always gives the same bytes. */

#include "post/write/svg/document.h"
#include "post/support/text.h"
#include "post/write/svg/font.h"
#include "post/write/svg/top.h"
#include "post/write/svg/xml.h"

#include <string.h>

enum { TITLE_COLUMNS = 110 };

/* In pixels. */
enum { TITLE_BASELINE = 27, FACTS_BASELINE = 48, NOTE_HEIGHT = 17, LEGEND_GAP = 10 };

/* The files of post/viewer/svg, which the build embeds. */
extern const unsigned char svg_style[], svg_page[], svg_script[];

static void write_opening(FILE *out, struct flame_graph *graph, unsigned height)
{
    /* Some programs that show images need a size in pixels. The style sheet fits it to a window. */
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d "
            "%u\">\n<title>",
            PICTURE_WIDTH, height, PICTURE_WIDTH, height);
    xml_write(out, font_cut(&graph->arena, graph->title, LONGEST_TEXT_COLUMNS));
    fprintf(out, "</title>\n<style><![CDATA[\n%s%s]]></style>\n", (const char *)svg_style,
            or_empty(graph->more_style));
    fputs("<pattern id=\"stripes\" width=\"3\" height=\"8\" patternUnits=\"userSpaceOnUse\">"
          "<rect width=\"2\" height=\"8\"/></pattern>\n"
          "<pattern id=\"hatching\" width=\"5\" height=\"5\" patternUnits=\"userSpaceOnUse\" "
          "patternTransform=\"rotate(45)\">"
          "<rect width=\"2\" height=\"5\"/></pattern>\n"
          "<pattern id=\"chevrons\" width=\"10\" height=\"19\" patternUnits=\"userSpaceOnUse\">"
          "<rect width=\"10\" height=\"19\"/><path d=\"M3 4l4 5-4 5\"/></pattern>\n",
          out);
    /* A link that ends in #per-call selects this element, and through it the second colouring. */
    fputs("<g id=\"per-call\"/>\n<g id=\"picture\">\n<rect id=\"paper\" width=\"100%\" height=\"100%\"/>\n",
          out);
}

/* The size in bytes of a note's first line, which ends after a space where it can. */
static size_t first_line_size(const char *text)
{
    size_t size = font_start_within(text, LINE_COLUMNS);
    const char *space = text[size] ? memrchr(text, ' ', size) : NULL;
    return space ? (size_t)(space - text) + 1 : size;
}

static unsigned notes_height(const struct notes *notes)
{
    unsigned height = 0;
    for (size_t i = 0; i < notes->count; i++)
        for (const char *text = notes->items[i].text; *text; text += first_line_size(text))
            height += NOTE_HEIGHT;
    return height;
}

static void write_notes(FILE *out, const struct notes *notes, unsigned y)
{
    for (size_t i = 0; i < notes->count; i++) {
        fprintf(out, "<text class=\"%s\">", notes->items[i].class);
        for (const char *text = notes->items[i].text; *text; text += first_line_size(text)) {
            fprintf(out, "<tspan x=\"%d\" y=\"%u\">", MARGIN, y += NOTE_HEIGHT);
            xml_write_bytes(out, text, first_line_size(text));
            fputs("</tspan>", out);
        }
        fputs("</text>\n", out);
    }
}

/* The script takes its own header from these elements. */
static void write_header(FILE *out, struct flame_graph *graph, unsigned legend_top)
{
    fprintf(out, "<text id=\"picture-title\" x=\"%d\" y=\"%d\">", MARGIN, TITLE_BASELINE);
    xml_write(out, font_cut(&graph->arena, graph->title, TITLE_COLUMNS));
    fprintf(out, "</text>\n<text id=\"picture-facts\" x=\"%d\" y=\"%d\">", MARGIN, FACTS_BASELINE);
    xml_write(out, graph->facts);
    fputs("</text>\n", out);
    write_notes(out, &graph->above, FACTS_BASELINE);
    fprintf(out, "<g id=\"picture-legend\" transform=\"translate(%d %u)\">\n", MARGIN, legend_top);
    graph->write_legend(out, graph);
    fputs("</g>\n", out);
}

void write_flame_graph(FILE *out, struct flame_graph *graph)
{
    SCOPED(layout_deinit) struct layout layout;
    layout_init(&layout, &graph->outline);
    unsigned legend_top = FACTS_BASELINE + notes_height(&graph->above) + LEGEND_GAP;
    unsigned list_top = legend_top + graph->legend_height + LEGEND_GAP;
    unsigned top = list_top + top_functions_height(&graph->totals);
    unsigned bottom = top + picture_height(&layout);

    write_opening(out, graph, bottom + (graph->below.count ? notes_height(&graph->below) + MARGIN : 0));
    write_header(out, graph, legend_top);
    write_top_functions(out, graph, list_top);
    write_picture(out, graph, &layout, top);
    write_notes(out, &graph->below, bottom);
    fprintf(out, "</g>\n%s", (const char *)svg_page);
    write_script_data(out, graph, &layout);
    fprintf(out, "<script><![CDATA[\n'use strict';\n{\n%s}\n]]></script>\n</svg>\n",
            (const char *)svg_script);
}
