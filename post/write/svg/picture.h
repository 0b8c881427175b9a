/* The static graph, which is all that shows where scripts do not run. */
#ifndef IFLAME_POST_WRITE_SVG_PICTURE_H
#define IFLAME_POST_WRITE_SVG_PICTURE_H

#include "post/write/svg/graph.h"
#include "post/write/svg/layout.h"

/* In pixels, with the line beneath the graph. */
unsigned picture_height(const struct layout *layout);

void write_picture(FILE *out, const struct flame_graph *graph, const struct layout *layout, unsigned top);

/* The arrowhead at the end of a frame in which a thread was last seen. */
void write_last_seen(FILE *out, double right, unsigned top);

#endif
