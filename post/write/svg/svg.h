/* The flame graph: one SVG file that holds a static picture, the frames as data, and a script that
 * redraws the picture from that data. The same view always gives the same bytes. */
#ifndef IFLAME_POST_WRITE_SVG_SVG_H
#define IFLAME_POST_WRITE_SVG_SVG_H

#include "post/write/writer.h"

write_function write_svg;

/* The parts of such a file. The static picture follows the first, and the data the second. */
void write_svg_opening(FILE *out, const char *title, unsigned height, const char *more_style);
void write_svg_page(FILE *out);
void write_svg_closing(FILE *out);

#endif
