/* The frames of a diff's picture, and what its script is told about them. */
#ifndef IFLAME_POST_WRITE_DIFF_SVG_FRAMES_H
#define IFLAME_POST_WRITE_DIFF_SVG_FRAMES_H

#include "post/write/diff/cells.h"
#include "post/write/svg/picture.h"

struct diff_picture {
    const struct diff *diff;
    const struct outline *outline;
    struct diff_terms terms;
    bool *changed; /* see diff_changed_branches */
};

/* The context is a struct diff_picture. */
box_function write_diff_box;

/* viewer/change.js reads it. */
void write_changes(FILE *out, const struct diff_picture *picture);

#endif
