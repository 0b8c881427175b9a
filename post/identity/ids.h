/* Gives functions ids that hold across builds, processes and machines. docs/trace-format.md has
 * the definition. */
#ifndef IFLAME_POST_IDENTITY_IDS_H
#define IFLAME_POST_IDENTITY_IDS_H

#include "post/support/map.h"
#include "symbolizer/symbolizer.h"

struct identity_request {
    const char *module_name; /* without its folder; "" if there is no module */
    uint64_t module_build;
    struct symbol symbol;   /* without a linkage name, only the address counts */
    const char *label;      /* if not NULL, the whole name of code that is no function of the module's */
    const char *exact_name; /* the symbol, if `symbol` has been given a more public name */
    bool is_inlined;        /* sampled within another function */
    bool has_inner_line;    /* a lambda whose line is not where it is defined, but any within it */
    uint32_t host;          /* if it is inlined, 1 more than the index of a request that it is within */
    uint64_t id;            /* the result */
};

/* Remembers how namesakes that no path tells apart were numbered, so that all the inputs of one
 * build agree. Starts zeroed. */
struct identities {
    struct map ordinals;
    struct map families; /* to an index in `family_sizes` */
    uint32_t *family_sizes;
    size_t capacity;
};

/* Fills in the ids. `requests` holds one input's functions and whatever namesakes they have. */
void identities_assign(struct identities *identities, struct identity_request *requests, size_t count);

void identities_deinit(struct identities *identities);

/* "libz.so.1.3" gives the length of "libz.so". */
size_t unversioned_length(const char *name);

#endif
