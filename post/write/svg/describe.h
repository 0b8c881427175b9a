/* The lines of a tooltip. viewer/describe.js gives the same ones. */
#ifndef IFLAME_POST_WRITE_SVG_DESCRIBE_H
#define IFLAME_POST_WRITE_SVG_DESCRIBE_H

#include "post/write/svg/figures.h"

#include <stdio.h>

void describe_frame(FILE *out, const struct view *view, uint32_t node, const struct figures *figures);
void describe_group(FILE *out, const struct view *view, uint32_t count, uint64_t weight);

/* Writes "file:line", or the module if the file is unknown, or nothing. */
void write_source(FILE *out, const struct frame *frame);

#endif
