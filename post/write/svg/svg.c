#include "post/write/svg/svg.h"

#include "post/write/svg/data.h"
#include "post/write/svg/header.h"
#include "post/write/svg/picture.h"
#include "post/write/svg/xml.h"

/* The files of viewer/, which the build embeds. */
extern const unsigned char svg_style[], svg_page[], svg_script[];

void write_svg_opening(FILE *out, const char *title, unsigned height, const char *more_style)
{
    /* Some programs that show images need a size in pixels. The style sheet fits it to a window. */
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" viewBox=\"0 0 %d "
            "%u\">\n<title>",
            PICTURE_WIDTH, height, PICTURE_WIDTH, height);
    xml_write(out, title);
    fprintf(out, "</title>\n<style><![CDATA[\n%s%s]]></style>\n", (const char *)svg_style, more_style);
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

void write_svg_page(FILE *out)
{
    fprintf(out, "</g>\n%s", (const char *)svg_page);
}

void write_svg_closing(FILE *out)
{
    fprintf(out, "<script><![CDATA[\n'use strict';\n{\n%s}\n]]></script>\n</svg>\n",
            (const char *)svg_script);
}

bool write_svg(FILE *out, const struct view *view, const struct write_options *options, struct error *error)
{
    (void)options;
    (void)error;
    struct outline outline;
    struct layout layout;
    struct header header;
    outline_init(&outline, view, true);
    layout_init(&layout, &outline);
    header_init(&header, &outline);

    write_svg_opening(out, header.title, header.height + picture_height(&layout), "");
    write_header(out, &header);
    write_picture(out, &outline, &layout, header.height);
    write_svg_page(out);
    write_data(out, &outline, &layout);
    write_svg_closing(out);

    header_deinit(&header);
    layout_deinit(&layout);
    outline_deinit(&outline);
    return true;
}
