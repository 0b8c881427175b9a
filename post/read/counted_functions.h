/* Remembers the functions that hooks counted in the inputs so far, so that a sampled function can be
 * recognized as one of them where its own id would differ. That happens when a build without hooks has
 * it only inlined, when another module holds the copy that is counted, and when a file has been stripped. */
#ifndef IFLAME_POST_READ_COUNTED_FUNCTIONS_H
#define IFLAME_POST_READ_COUNTED_FUNCTIONS_H

#include "post/read/frame_identity.h"
#include "post/support/arena.h"

/* Starts zeroed. */
struct counted_functions {
    struct identity_request *items;
    size_t count, capacity;
    struct map by_key;    /* to an index in `items` */
    struct map ambiguous; /* the keys that several functions have */
    struct arena texts;
};

/* Takes a copy of a request that has its id. */
void counted_functions_add(struct counted_functions *counted, const struct identity_request *function);

/* The counted function that `sampled` is, or NULL. The result is valid until the next is added. */
const struct identity_request *counted_functions_find(const struct counted_functions *counted,
                                                      const struct identity_request *sampled);

void counted_functions_deinit(struct counted_functions *counted);

#endif
