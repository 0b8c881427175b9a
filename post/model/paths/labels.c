#include "post/model/paths/labels.h"

#include <string.h>

static size_t size_of(const struct label_set *set)
{
    return set ? set->count : 0;
}

const char *label_set_value(const struct label_set *set, const char *key)
{
    for (size_t i = 0; i < size_of(set); i++)
        if (strcmp(set->items[i].key, key) == 0)
            return set->items[i].value;
    return NULL;
}

bool label_sets_equal(const struct label_set *one, const struct label_set *other)
{
    if (size_of(one) != size_of(other))
        return false;
    for (size_t i = 0; i < size_of(one); i++)
        if (strcmp(one->items[i].key, other->items[i].key) != 0 ||
            strcmp(one->items[i].value, other->items[i].value) != 0)
            return false;
    return true;
}

const char *label_set_text(struct arena *arena, const struct label_set *set)
{
    const char *text = NULL;
    for (size_t i = 0; i < size_of(set); i++)
        text = arena_join(arena, text, ", ",
                          arena_print(arena, "%s=%s", set->items[i].key, set->items[i].value));
    return text;
}

void labels_put(struct label *labels, size_t *count, struct label label)
{
    size_t at = 0;
    while (at < *count && strcmp(labels[at].key, label.key) < 0)
        at++;
    if (at == *count || strcmp(labels[at].key, label.key) != 0)
        memmove(&labels[at + 1], &labels[at], ((*count)++ - at) * sizeof(*labels));
    labels[at] = label;
}
