/* The SVG file of a flame graph, and its two main parts: the static picture, and the data for the script. */
#ifndef IFLAME_POST_WRITE_SVG_DOCUMENT_H
#define IFLAME_POST_WRITE_SVG_DOCUMENT_H

#include "post/write/svg/graph.h"
#include "post/write/svg/layout.h"

/* How much of a note or of the facts fits on a line. */
enum { LINE_COLUMNS = 170 };

void write_flame_graph(FILE *out, struct flame_graph *graph);

/* In pixels, with the line beneath the graph. */
unsigned picture_height(const struct layout *layout);

void write_picture(FILE *out, const struct flame_graph *graph, const struct layout *layout, unsigned top);

/* The arrowhead at the end of a frame in which a thread was last seen. */
void write_last_seen(FILE *out, double right, unsigned top);

void write_script_data(FILE *out, const struct flame_graph *graph, const struct layout *layout);

#endif
