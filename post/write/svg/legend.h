/* The key to a profile's colours and marks. It holds both colourings, and the style sheet shows one.
 *
 * Each item is a group of the class "key" that tells its own width. So the script can take the items apart,
 * and let them wrap in a narrow window. */
#ifndef IFLAME_POST_WRITE_SVG_LEGEND_H
#define IFLAME_POST_WRITE_SVG_LEGEND_H

#include "post/write/svg/graph.h"

enum { LEGEND_LINE_HEIGHT = 20 };

/* What a view has that needs a key. The view is borrowed. */
struct legend {
    const struct view *view;
    bool has_open;
    bool has_unknown_time;
    bool has_uninstrumented;
    bool has_lines;
    bool has_uncertain;
    unsigned longer; /* how many times as long a run would settle the uncertain widths; see struct share */
    unsigned height; /* in pixels */
};

struct legend legend_for(const struct flame_graph *graph);

/* The graph's context is a struct legend. */
void write_legend(FILE *out, const struct flame_graph *graph);

/* Writes one item of a legend, and returns where the next one goes. `words` are not escaped. */
unsigned write_swatch(FILE *out, unsigned x, const char *class, const char *words);

#endif
