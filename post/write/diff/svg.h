/* A diff as a flame graph. Its frames are as wide as both sides together, so that what appeared and what
 * vanished are both there, and are coloured by what changed. */
#ifndef IFLAME_POST_WRITE_DIFF_SVG_H
#define IFLAME_POST_WRITE_DIFF_SVG_H

#include "post/write/diff/writer.h"

diff_write_function write_diff_svg;

#endif
