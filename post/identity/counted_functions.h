/* Remembers the functions that hooks counted in the inputs so far, so that a sampled function can be
 * recognized as one of them where its own id would differ. That happens when a build without hooks has
 * it only inlined, when another module holds the copy that is counted, and when a file has been stripped. */
#ifndef IFLAME_POST_IDENTITY_COUNTED_FUNCTIONS_H
#define IFLAME_POST_IDENTITY_COUNTED_FUNCTIONS_H

#include "post/identity/ids.h"
#include "post/support/arena.h"

/* A lambda that was inlined into some function. */
struct hosted_lambda {
    uint32_t item;
    uint32_t next; /* of the same host, or MAP_ABSENT */
};

/* Starts zeroed. */
struct counted_functions {
    struct identity_request *items;
    size_t count, capacity;
    struct map by_key;    /* to an index in `items` */
    struct map ambiguous; /* the keys that several functions have */
    struct hosted_lambda *lambdas;
    size_t lambda_count, lambda_capacity;
    struct map by_host;  /* from an id to an index in `lambdas` */
    struct map hostings; /* the pairs that `lambdas` has */
    struct arena texts;
};

/* Takes a copy of a request that has its id. */
void counted_functions_add(struct counted_functions *counted, const struct identity_request *function);

/* The counted function that `sampled` is, or NULL. The result is valid until the next is added. */
const struct identity_request *counted_functions_find(const struct counted_functions *counted,
                                                      const struct identity_request *sampled);

/* Notes that `function`, which has been added, is inlined into the one with the id `host`, or 0 if that is
 * not counted. */
void counted_functions_add_host(struct counted_functions *counted, const struct identity_request *function,
                                uint64_t host);

/* For a request with `has_inner_line`: of the host's lambdas, the last that starts by that line, or NULL. */
const struct identity_request *counted_functions_find_lambda(const struct counted_functions *counted,
                                                             const struct identity_request *sampled,
                                                             uint64_t host);

void counted_functions_deinit(struct counted_functions *counted);

#endif
