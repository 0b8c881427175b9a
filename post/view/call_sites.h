/* A view's site trees added up by call site, for the outputs that show sites beside plain functions. A total
 * takes only the outermost calls of the callee, so the sites of one caller add up to that caller's item in
 * functions.h. The view must outlive the items. */
#ifndef IFLAME_POST_VIEW_CALL_SITES_H
#define IFLAME_POST_VIEW_CALL_SITES_H

#include "post/view/functions.h"

struct call_site {
    /* Its frame has the site. Its `caller` is the plain frame above it, which may be a zone, or a function
     * further out if the one with the site is hidden. */
    struct function calls;
    uint32_t callee;
    uint32_t heading; /* a frame, if those are kept apart */
};

/* Heaviest first. */
struct call_sites {
    struct call_site *items;
    size_t count;
};

/* Has no items unless the view has its `by_site`. `callees` marks the frames to take, or is NULL for all. */
void call_sites_init(struct call_sites *sites, const struct view *view, const bool *callees, bool by_heading);
void call_sites_deinit(struct call_sites *sites);

#endif
