/* The key to the colours and marks. It holds both colourings, and the style sheet shows one. */
#ifndef IFLAME_POST_WRITE_SVG_LEGEND_H
#define IFLAME_POST_WRITE_SVG_LEGEND_H

#include "post/write/svg/outline.h"

#include <stdio.h>

enum { LEGEND_LINE_HEIGHT = 20 };

/* What a view has that needs a key. */
struct legend {
    const struct view *view;
    bool has_open;
    bool has_unknown_time;
    bool has_uninstrumented;
    bool has_lines;
    bool has_uncertain;
    unsigned longer; /* the greatest among the frames' shares */
    unsigned height; /* in pixels */
};

struct legend legend_for(const struct outline *outline);

void write_legend(FILE *out, const struct legend *legend, unsigned top);

/* The parts of a legend, whose `g` element the caller closes. `words` are not escaped. A swatch returns where
 * the next one goes. */
void open_legend(FILE *out, unsigned top, unsigned height);
unsigned write_swatch(FILE *out, unsigned x, const char *class, const char *words);

#endif
