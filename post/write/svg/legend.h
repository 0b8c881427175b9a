/* The key to the colours and marks. It holds both colourings, and the style sheet shows one. */
#ifndef IFLAME_POST_WRITE_SVG_LEGEND_H
#define IFLAME_POST_WRITE_SVG_LEGEND_H

#include "post/model/view.h"

#include <stdio.h>

enum { LEGEND_HEIGHT = 18 };

void write_legend(FILE *out, const struct view *view, unsigned top);

#endif
