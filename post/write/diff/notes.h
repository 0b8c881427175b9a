/* The sentences that stand above a diff's graph, in the picture and the page. */
#ifndef IFLAME_POST_WRITE_DIFF_NOTES_H
#define IFLAME_POST_WRITE_DIFF_NOTES_H

#include "post/diff/gates.h"

/* They belong to the arena. */
struct diff_notes {
    struct sentences verdict;  /* the gates, and how the whole changed */
    struct sentences findings; /* the largest changes, and the paths that came and went */
    struct sentences warnings; /* facts that differ, and what the inputs lack */
    struct sentences context;  /* the two sides, the selection and the noise */
};

struct diff_notes diff_notes_of(struct arena *arena, const struct diff *diff, const struct gates *gates);

#endif
