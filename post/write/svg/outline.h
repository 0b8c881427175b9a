/* The paths that go into the file: the widest of a view, with each one's children widest first. */
#ifndef IFLAME_POST_WRITE_SVG_OUTLINE_H
#define IFLAME_POST_WRITE_SVG_OUTLINE_H

#include "post/view/view.h"

/* Bounds the file's size and the time to open it. The root is not counted. */
enum { OUTLINE_MOST_PATHS = 100000 };

/* Links are indexes of entries. The root is entry 0, which as a child or sibling means none. */
struct entry {
    uint32_t node; /* in the view */
    uint32_t parent;
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t omitted; /* children that did not make it into the outline */
    uint64_t omitted_weight;
    uint64_t weight;
    uint64_t unknown; /* the part of that which stands in for unknown time; see weigh_unknown_time */
};

/* Owns its entries, and borrows the view. */
struct outline {
    const struct view *view;
    struct entry *entries; /* widest first, so a parent comes before its children */
    uint32_t count;
};

void outline_init(struct outline *outline, const struct view *view, bool shows_unknown_time);
void outline_deinit(struct outline *outline);

#endif
