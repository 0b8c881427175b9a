/* Remembers the functions that hooks counted in the inputs so far, so that a sampled function can be
 * recognized as one of them where its own id would differ. That happens when a build without hooks has
 * it only inlined, when another module holds the copy that is counted, and when a file has been stripped. */
#ifndef IFLAME_POST_IDENTITY_COUNTED_FUNCTIONS_H
#define IFLAME_POST_IDENTITY_COUNTED_FUNCTIONS_H

#include "post/identity/matcher.h"

/* Starts zeroed. It owns the descriptions that it returns. */
struct counted_functions {
    struct function_matcher matcher;
    struct map hostings;                /* the pairs of a lambda and a host that have been added */
    struct function_description *spare; /* a copy that the matcher did not keep, to be used again */
    struct arena texts;                 /* and the descriptions */
};

/* Copies a description that has its id, with its module's name and its linkage name. Its file and its source
 * name must last as long as `counted`. */
void counted_functions_add(struct counted_functions *counted, const struct function_description *function);

/* The counted function that `sampled` is, or NULL. */
const struct function_description *counted_functions_find(const struct counted_functions *counted,
                                                          const struct function_description *sampled);

/* Notes that `function`, which has been added, is inlined into the one with the id `host`, or 0 if that is
 * not counted. */
void counted_functions_add_host(struct counted_functions *counted,
                                const struct function_description *function, uint64_t host);

/* For a function with `has_inner_line`: of the host's lambdas, the last that starts by that line, or NULL. */
const struct function_description *counted_functions_find_lambda(const struct counted_functions *counted,
                                                                 const struct function_description *sampled,
                                                                 uint64_t host);

void counted_functions_deinit(struct counted_functions *counted);

#endif
