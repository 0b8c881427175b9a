/* Finds, among the functions that it knows, the one that a description stands for. It files each function
 * under one key for each rule, which is a hash of that rule's clues, and notes where several share a key. */
#ifndef IFLAME_POST_IDENTITY_MATCHER_H
#define IFLAME_POST_IDENTITY_MATCHER_H

#include "post/identity/description.h"
#include "post/identity/rules.h"

/* Starts zeroed. */
struct function_matcher {
    struct map by_key; /* to the first entry of a list */
    struct matcher_entry *entries;
    size_t count, capacity;
};

/* Returns whether it keeps the pointer, which must then outlive it. It does not if the description adds
 * nothing to what it knows. */
bool function_matcher_add(struct function_matcher *matcher, const struct rule *rules,
                          const struct function_description *function);

/* Returns the known function that the first rule to match any gives, or NULL. */
const struct function_description *function_matcher_find(const struct function_matcher *matcher,
                                                         const struct rule *rules,
                                                         const struct function_description *wanted);

/* Returns the first known function that shares these clues, which are those of some rule, or NULL.
 * `is_ambiguous` tells whether there are others, and may be NULL. */
const struct function_description *function_matcher_first(const struct function_matcher *matcher,
                                                          unsigned clues,
                                                          const struct function_description *wanted,
                                                          bool *is_ambiguous);

void function_matcher_deinit(struct function_matcher *matcher);

#endif
