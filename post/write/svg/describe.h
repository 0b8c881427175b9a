/* How a frame of a profile looks, and the figures in its tooltip. */
#ifndef IFLAME_POST_WRITE_SVG_DESCRIBE_H
#define IFLAME_POST_WRITE_SVG_DESCRIBE_H

#include "post/view/share.h"
#include "post/write/svg/graph.h"

void describe_frame(struct look *look, struct arena *arena, const struct flame_graph *graph, uint32_t node);

/* The share of the view's weight that the frame is as wide as. */
struct share width_share(const struct view *view, uint32_t node);

/* Whether frames show how much of their width is this kind of wait. */
bool draws_wait(const struct view *view, enum metric metric);

#endif
