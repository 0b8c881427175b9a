/* The frames as data for the script, which post/viewer/svg/profile.js reads. It is no interface for others.
 */
#ifndef IFLAME_POST_WRITE_SVG_DATA_H
#define IFLAME_POST_WRITE_SVG_DATA_H

#include "post/write/svg/graph.h"
#include "post/write/svg/layout.h"

void write_script_data(FILE *out, const struct flame_graph *graph, const struct layout *layout);

#endif
