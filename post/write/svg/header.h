/* The words above a profile's graph: the command, the run's figures, warnings and notes. */
#ifndef IFLAME_POST_WRITE_SVG_HEADER_H
#define IFLAME_POST_WRITE_SVG_HEADER_H

#include "post/write/svg/graph.h"

/* Gives the graph its title, facts and notes. `longer` is that of its legend. */
void word_header(struct flame_graph *graph, unsigned longer);

#endif
