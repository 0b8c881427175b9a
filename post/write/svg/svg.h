/* The flame graph: one SVG file that holds a static picture, the frames as data, and a script that
 * redraws the picture from that data. The same view always gives the same bytes. */
#ifndef IFLAME_POST_WRITE_SVG_SVG_H
#define IFLAME_POST_WRITE_SVG_SVG_H

#include "post/write/writer.h"

write_function write_svg;

#endif
