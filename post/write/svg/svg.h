/* The flame graph of a profile. graph.h explains the file. */
#ifndef IFLAME_POST_WRITE_SVG_SVG_H
#define IFLAME_POST_WRITE_SVG_SVG_H

#include "post/write/writer.h"

write_function write_svg;

#endif
