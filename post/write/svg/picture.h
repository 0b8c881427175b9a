/* The static graph, which is all that shows where scripts do not run. */
#ifndef IFLAME_POST_WRITE_SVG_PICTURE_H
#define IFLAME_POST_WRITE_SVG_PICTURE_H

#include "post/write/svg/layout.h"

#include <stdio.h>

/* In pixels, with the line beneath the graph. */
unsigned picture_height(const struct layout *layout);

void write_picture(FILE *out, const struct outline *outline, const struct layout *layout, unsigned top);

/* The same for a picture that draws its boxes in its own way, from the parts below. */
typedef void box_function(FILE *out, struct arena *arena, const struct box *box, const void *context);
void write_picture_with(FILE *out, const struct layout *layout, unsigned top, box_function *write,
                        const void *context);

/* How much of a label fits. */
size_t box_columns(const struct box *box);

/* Follows a box's open `g` and `title` elements, and closes the title. */
void write_box_rectangle(FILE *out, const struct box *box);
void write_box_strip(FILE *out, const struct box *box, const char *class);
void finish_box(FILE *out, const struct box *box, const char *label);

/* The arrowhead at the end of a frame in which a thread was last seen. */
void write_last_seen(FILE *out, double right, unsigned top);

/* The whole of a box that is `grouped`. Each of `classes` follows a space. */
void write_group(FILE *out, struct arena *arena, const struct outline *outline, const struct box *box,
                 const char *classes);

#endif
