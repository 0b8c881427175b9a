/* The list of top functions above the graph. The picture has the first few, and the script shows them all. */
#ifndef IFLAME_POST_WRITE_SVG_TOP_H
#define IFLAME_POST_WRITE_SVG_TOP_H

#include "post/write/svg/graph.h"

/* What the list says of one function beside its name. */
struct top_look {
    const char *classes; /* of its swatch, which is grey while frames are coloured by time per call */
    const char *share;   /* of the weight, without its callees: "~10.6%" */
    bool uncertain;      /* too few samples settle that share */
    bool has_calls;
    uint64_t calls;
};

/* Its texts belong to the arena. */
struct top_look top_look_of(struct arena *arena, const struct function_totals *function);

/* In pixels; 0 if there is no list. */
unsigned top_functions_height(const struct totals *totals);

void write_top_functions(FILE *out, const struct flame_graph *graph, unsigned top);

#endif
