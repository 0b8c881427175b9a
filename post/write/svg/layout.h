/* Where frames go in the static picture. The root is at the top, so the widest frames come first
 * however deep the stacks are. post/viewer/svg/layout.js places a zoomed graph by the same rules. */
#ifndef IFLAME_POST_WRITE_SVG_LAYOUT_H
#define IFLAME_POST_WRITE_SVG_LAYOUT_H

#include "post/write/svg/outline.h"

/* In pixels. */
enum { PICTURE_WIDTH = 1200, MARGIN = 12, GRAPH_WIDTH = PICTURE_WIDTH - 2 * MARGIN, ROW_HEIGHT = 19 };

/* A frame, or a group of those children of a frame that are too narrow to draw. */
struct box {
    uint32_t entry;
    uint32_t grouped; /* how many children of `entry` it stands for; 0 for the entry itself */
    uint32_t depth;
    uint32_t row;
    uint64_t weight;
    double x;
    double width;
};

/* Levels of a recursion that would read like those above them, drawn as one row. */
struct band {
    uint32_t first;
    uint32_t count;
    uint32_t row;
    double left; /* of the frames that it stands for */
    double right;
};

/* Owns its two arrays. */
struct layout {
    struct box *boxes; /* row by row */
    size_t box_count;
    size_t box_capacity;
    struct band *bands; /* from the top; may go on below the last row */
    size_t band_count;
    size_t band_capacity;
    uint32_t row_count;
    bool goes_deeper; /* rows were left off the bottom */
};

void layout_init(struct layout *layout, const struct outline *outline);
void layout_deinit(struct layout *layout);

#endif
