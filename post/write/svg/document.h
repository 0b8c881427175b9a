/* Writes the SVG file of a flame graph. The same graph always gives the same bytes. */
#ifndef IFLAME_POST_WRITE_SVG_DOCUMENT_H
#define IFLAME_POST_WRITE_SVG_DOCUMENT_H

#include "post/write/svg/graph.h"

/* How much of a note or of the facts fits on a line. */
enum { LINE_COLUMNS = 170 };

void write_flame_graph(FILE *out, struct flame_graph *graph);

#endif
