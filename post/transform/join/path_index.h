/* Finds the nodes of a counted tree by their frame and their place. A function that was counted anywhere
 * is found only where it was. */
#ifndef IFLAME_POST_TRANSFORM_JOIN_PATH_INDEX_H
#define IFLAME_POST_TRANSFORM_JOIN_PATH_INDEX_H

#include "post/model/paths/frame.h"
#include "post/model/paths/tree.h"

struct path_facts {
    uint32_t first; /* its number in depth-first order */
    uint32_t end;   /* and the first after its subtree */
    uint32_t depth;
};

struct path_index {
    const struct tree *tree;
    const struct frames *frames;
    struct path_facts *facts;         /* for each node */
    uint64_t *total_ns, *total_calls; /* likewise */
    uint32_t *frame_starts; /* where each frame's nodes start in `nodes`, and where the last one's end */
    uint32_t *nodes;        /* by frame, and then depth first */
    uint32_t *winners;      /* a segment tree of the likeliest among them; `nodes` is its second half */
    uint32_t count;
    bool *is_counted; /* for each frame, also if all its calls were truncated */
    bool *is_folded;  /* for each frame, whether some of its recursive calls were folded */
};

/* The tree must outlive the index, and its shape must not change. */
void path_index_init(struct path_index *index, const struct tree *tree, const struct frames *frames);
void path_index_deinit(struct path_index *index);

/* Whether `a` took more time than `b` in the counted run, or else made more calls. */
bool path_is_busier(const struct path_index *index, uint32_t a, uint32_t b);

/* Returns the shallowest and then busiest node of this frame whose depth-first number is from `first` to
 * before `end`, or the root. */
uint32_t path_index_find(const struct path_index *index, uint32_t frame, uint32_t first, uint32_t end);

#endif
