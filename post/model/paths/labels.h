/* A label is a key and a value that a program gives to a thread for a while, such as request=get. Calls are
 * recorded apart for each set of labels. Nothing here owns or copies their texts. */
#ifndef IFLAME_POST_MODEL_PATHS_LABELS_H
#define IFLAME_POST_MODEL_PATHS_LABELS_H

#include "post/support/arena.h"

#include <stdbool.h>

struct label {
    const char *key;
    const char *value;
};

/* Has each key once, sorted bytewise. Wherever a set is pointed to, NULL is the empty one. */
struct label_set {
    const struct label *items;
    size_t count;
};

/* The value of `key`, or NULL. */
const char *label_set_value(const struct label_set *set, const char *key);

bool label_sets_equal(const struct label_set *one, const struct label_set *other);

/* "request=get, tenant=7", or NULL for the empty set. */
const char *label_set_text(struct arena *arena, const struct label_set *set);

/* Adds to a sorted array that has room for one more, or replaces the label with the same key. */
void labels_put(struct label *labels, size_t *count, struct label label);

#endif
