/* A candidate is a name that is worth excluding from instrumentation, and that the wrapper can exclude. */
#ifndef IFLAME_POST_WRITE_CULLING_CANDIDATES_H
#define IFLAME_POST_WRITE_CULLING_CANDIDATES_H

#include "post/view/view.h"

/* Where the recorder, too, takes calls to be frequent and short, and stops timing them all. */
enum { FREQUENT_CALLS = 128, SHORT_CALL_NS = 2000 };

#define NO_RANK UINT32_MAX

/* A name, with all the overloads, template instances and namesakes that it covers. */
struct candidate {
    const char *name;
    uint64_t calls;
    uint64_t total_ns;
    uint32_t function_count;
    uint32_t number; /* its place before sorting */
    bool is_barred;  /* from being suggested */
};

/* Everything belongs to the arena. */
struct candidates {
    struct candidate *items; /* the most calls first */
    uint32_t count;
    uint32_t *ranks; /* for each frame, the index of the item that covers it, or NO_RANK */
};

struct candidates find_candidates(struct arena *arena, const struct view *view);

/* The form of a name that exclusions compare. */
const char *exclusion_key(struct arena *arena, const char *name);

/* Whether a line of an exclusion file that holds this text is read back as the same text. */
bool fits_on_exclusion_line(struct arena *arena, const char *text);

/* The time of whole calls, without what other programs took from them. */
uint64_t unpreempted_ns(const struct measures *total);

#endif
