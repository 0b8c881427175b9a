/* The static graph, which is all that shows where scripts do not run. */
#ifndef IFLAME_POST_WRITE_SVG_PICTURE_H
#define IFLAME_POST_WRITE_SVG_PICTURE_H

#include "post/write/svg/layout.h"

#include <stdio.h>

/* In pixels, with the line beneath the graph. */
unsigned picture_height(const struct layout *layout);

void write_picture(FILE *out, const struct outline *outline, const struct layout *layout, unsigned top);

#endif
