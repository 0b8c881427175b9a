/* Pairs the functions of one build with those of another, one to one, by ever looser rules. */
#ifndef IFLAME_POST_IDENTITY_LIKENESS_H
#define IFLAME_POST_IDENTITY_LIKENESS_H

#include "post/model/frame.h"

/* What a frame does not say of itself. */
struct trait {
    uint64_t id;      /* in its own input */
    uint64_t build;   /* a hash of the modules of the last run that had it, or 0 if they are unknown */
    uint64_t callers; /* a hash of their loose names */
    bool is_main;     /* in the main executable */
};

struct candidate {
    const struct frame *frame;
    const struct trait *trait;
    uint32_t index;            /* the caller's */
    struct candidate *partner; /* NULL at first */
};

struct candidates {
    struct candidate *items;
    size_t count;
};

void pair_candidates(const struct candidates *known, const struct candidates *new);

/* A hash of a function's name that is the same whichever compiler spelled it. */
uint64_t hash_loose_name(const struct frame *frame);

#endif
