/* The outline as text for the script, which viewer/profile.js reads. It is no interface for others. */
#ifndef IFLAME_POST_WRITE_SVG_DATA_H
#define IFLAME_POST_WRITE_SVG_DATA_H

#include "post/write/svg/layout.h"

#include <stdio.h>

void write_data(FILE *out, const struct outline *outline, const struct layout *layout);

/* The same with only the frames' names and widths. */
void write_outline_data(FILE *out, const struct outline *outline, const struct layout *layout);

#endif
