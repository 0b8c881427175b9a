/* A function that is called from many places is spread over many frames, each of which may be too narrow to
 * see. These totals add its frames up again, as the table of iflame-report does. They cover the whole view,
 * also the paths that the file has no room for. The heaviest functions are listed above the graph. */
#ifndef IFLAME_POST_WRITE_SVG_TOTALS_H
#define IFLAME_POST_WRITE_SVG_TOTALS_H

#include "post/view/functions.h"

enum { MOST_TOP_FUNCTIONS = 40 };

struct function_totals {
    struct function sums; /* in an inverted view, without the total */
    uint32_t node;        /* one of its nodes */
    uint32_t node_count;
    uint64_t self_weight;
};

/* Owns its arrays, and borrows the view. A diff has none, and leaves this zeroed. */
struct totals {
    struct function_totals *items; /* the greatest self weight first */
    size_t count;
    size_t capacity;
    size_t top_count;         /* how many of them to list */
    uint32_t *place_of_frame; /* in `items`, counted from 1 */
};

void totals_init(struct totals *totals, const struct view *view);
void totals_deinit(struct totals *totals);

/* Those of a frame of the profile. NULL for the root, for a heading, and in a diff. */
const struct function_totals *totals_of_frame(const struct totals *totals, uint32_t frame);

/* The two halves of a tooltip's row: "in all 3 frames" and "12 calls · total 2 ms (20.0%) · self...". */
const char *totals_term(struct arena *arena, const struct function_totals *function);
const char *describe_totals(struct arena *arena, const struct function_totals *function);

#endif
