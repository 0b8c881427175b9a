#include "post/model/paths/spells.h"

#include "post/support/numbers.h"

#include <stdlib.h>

void spells_add(struct spells **spells, struct spell spell)
{
    size_t count = spells_count(*spells);
    if (!*spells || count == (*spells)->capacity) {
        size_t capacity = count + count / 2 + 1;
        *spells = reallocate(*spells, 1, sizeof(**spells) + capacity * sizeof(spell));
        (*spells)->capacity = capacity;
    }
    (*spells)->items[count] = spell;
    (*spells)->count = count + 1;
}

void spells_merge(struct spells **into, const struct spells *from)
{
    for (size_t i = 0; i < spells_count(from); i++)
        spells_add(into, from->items[i]);
}

static int compare_spells(const void *left, const void *right)
{
    const struct spell *a = left;
    const struct spell *b = right;
    int order = compare_numbers(a->stretch.from_ns, b->stretch.from_ns);
    if (!order)
        order = compare_numbers(a->stretch.to_ns, b->stretch.to_ns);
    if (!order)
        order = compare_numbers(a->ns, b->ns);
    return order ? order : compare_numbers(a->kind, b->kind);
}

struct spells *spells_sorted(const struct spells *spells)
{
    struct spells *copy = NULL;
    spells_merge(&copy, spells);
    if (copy)
        qsort(copy->items, copy->count, sizeof(*copy->items), compare_spells);
    return copy;
}

/* post/viewer/html/model/history.js does the same. */
bool spell_clip(struct spell *spell, struct stretch stretch)
{
    const struct stretch whole = spell->stretch;
    const struct stretch part = {greatest_number(whole.from_ns, stretch.from_ns),
                                 least_number(whole.to_ns, stretch.to_ns)};
    if (part.from_ns >= part.to_ns)
        return false;
    spell->stretch = part;
    spell->ns =
        scale_number(spell->ns, (double)(part.to_ns - part.from_ns) / (double)(whole.to_ns - whole.from_ns));
    return spell->ns > 0;
}
