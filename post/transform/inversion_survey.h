/* An inverted tree can have the square of its tree's nodes, so it is surveyed before it is built. A walker
 * goes from each node up through its callers. Walkers that have passed the same frames are a group, which
 * stands for one inverted node. Taking the heaviest group first finds the nodes in the order in which writers
 * rank them, with no more memory than the walkers need. */
#ifndef IFLAME_POST_TRANSFORM_INVERSION_SURVEY_H
#define IFLAME_POST_TRANSFORM_INVERSION_SURVEY_H

#include "post/model/paths/tree.h"

/* The part of an inverted tree that an output shows. Zeroed, it asks for all. */
struct inversion_needs {
    enum metric metric;    /* the weight */
    size_t path_count;     /* how many of the heaviest paths, or 0 for any number */
    bool skips_weightless; /* it leaves out the paths that weigh nothing */
};

enum inversion {
    INVERSION_WHOLE,
    INVERSION_CUT, /* there are more paths than were asked for, and than the tree has now */
    INVERSION_TOO_LARGE,
};

/* `headings` and `lengths` give each node's heading, and the number of frames in its inverted path, which is
 * 0 for a heading. This shortens the lengths to what is needed. */
enum inversion survey_inversion(const struct tree *tree, const uint32_t *headings, uint32_t *lengths,
                                const struct inversion_needs *needs);

#endif
