#include "post/view/label_totals.h"

#include "post/support/memory.h"

#include <stdlib.h>
#include <string.h>

static int compare_totals(const void *a, const void *b)
{
    const struct label *one = &((const struct label_total *)a)->label;
    const struct label *other = &((const struct label_total *)b)->label;
    int order = strcmp(one->key, other->key);
    return order ? order : strcmp(one->value, other->value);
}

static void merge_equals(struct label_totals *totals)
{
    if (totals->count == 0)
        return;
    qsort(totals->items, totals->count, sizeof(*totals->items), compare_totals);
    struct label_total *last = totals->items;
    for (size_t i = 1; i < totals->count; i++) {
        if (compare_totals(last, &totals->items[i]) == 0)
            measures_add_sums(&last->sums, &totals->items[i].sums);
        else
            *++last = totals->items[i];
    }
    totals->count = (size_t)(last - totals->items) + 1;
}

void label_totals_add(struct label_totals *totals, const struct run *run, bool only_selected)
{
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        if (!thread->labels || (only_selected && !thread->selected))
            continue;
        for (size_t i = 0; i < thread->labels->count; i++)
            APPEND(totals, (struct label_total){thread->labels->items[i], thread->sums});
    }
    merge_equals(totals);
}

void label_totals_deinit(struct label_totals *totals)
{
    free(totals->items);
}
