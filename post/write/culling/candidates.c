#include "post/write/culling/candidates.h"

#include "post/model/names.h"
#include "post/model/paths/openmp.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/view/functions.h"
#include "symbolizer/names/name_key.h"

#include <stdlib.h>
#include <string.h>

uint64_t unpreempted_ns(const struct measures *total)
{
    const uint64_t *values = total->values;
    return saturating_subtract(values[METRIC_SELF_NS], values[METRIC_PREEMPTED_NS]);
}

bool fits_on_exclusion_line(struct arena *arena, const char *text)
{
    return *text && *text != '#' && *text != ' ' && text[strlen(text) - 1] != ' ' && !strstr(text, " #") &&
           strcmp(text_escape(arena, text, ""), text) == 0;
}

const char *exclusion_key(struct arena *arena, const char *name)
{
    char *key = arena_allocate(arena, strlen(name) + 1, 1);
    name_key_write(key, name);
    return key;
}

/* Template arguments would suggest that a line takes only one instance. With its label, as in "push [body]",
 * a Fortran name would take only that one procedure. */
static const char *spell(struct arena *arena, const char *name, const char *key)
{
    if (starts_with(name, key) && starts_with(name + strlen(key), " ["))
        return key;
    const char *shortened = shorten_name(arena, name);
    return strcmp(exclusion_key(arena, shortened), key) == 0 ? shortened : name;
}

static bool may_be_excluded(struct arena *arena, const char *name, const char *key)
{
    bool reads_as_file = starts_with(name, "file:") && !starts_with(name, "file::");
    return *key && strcmp(key, "main") != 0 && !name_key_is_pattern(key) && !is_bare_call_operator(key) &&
           !reads_as_file && fits_on_exclusion_line(arena, name);
}

static bool is_counted_function(const struct function *function)
{
    return function->frame->kind == FRAME_FUNCTION && !frame_is_construct(function->frame) &&
           function->measures.values[METRIC_CALLS];
}

/* Leaves each frame's item in `ranks`. */
static void gather_by_key(struct candidates *all, struct arena *arena, const struct functions *functions)
{
    SCOPED(map_deinit) struct map by_key = {0};
    for (size_t i = 0; i < functions->count; i++) {
        const struct function *function = &functions->items[i];
        if (!is_counted_function(function))
            continue;
        const char *key = exclusion_key(arena, function->frame->name);
        uint32_t number = map_intern(&by_key, hash_text(key, 0), all->count);
        struct candidate *item = &all->items[number];
        if (number == all->count) {
            const char *name = spell(arena, function->frame->name, key);
            *item = (struct candidate){
                .name = name, .number = all->count++, .is_barred = !may_be_excluded(arena, name, key)};
        }
        saturating_add_to(&item->calls, function->measures.values[METRIC_CALLS]);
        saturating_add_to(&item->total_ns, unpreempted_ns(&function->total));
        uint32_t *rank = &all->ranks[function_frame_index(function)];
        item->function_count += *rank == NO_RANK; /* labels give a function several items */
        *rank = number;
    }
}

static bool is_worth_excluding(const struct candidate *item)
{
    return !item->is_barred && item->calls >= FREQUENT_CALLS && item->total_ns / item->calls < SHORT_CALL_NS;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    int order = is_worth_excluding(b) - is_worth_excluding(a);
    if (!order)
        order = compare_numbers(b->calls, a->calls);
    return order ? order : strcmp(a->name, b->name);
}

static void keep_worthy(struct candidates *all, struct arena *arena, uint32_t frame_count)
{
    qsort(all->items, all->count, sizeof(*all->items), compare_candidates);
    uint32_t *by_number = arena_allocate(arena, all->count, sizeof(*by_number));
    uint32_t worthy = 0;
    for (uint32_t i = 0; i < all->count; i++)
        by_number[all->items[i].number] = is_worth_excluding(&all->items[i]) ? worthy++ : NO_RANK;
    for (uint32_t i = 0; i < frame_count; i++)
        if (all->ranks[i] != NO_RANK)
            all->ranks[i] = by_number[all->ranks[i]];
    all->count = worthy;
}

struct candidates find_candidates(struct arena *arena, const struct view *view)
{
    uint32_t frame_count = view->profile->frames.count;
    struct candidates all = {.items = arena_allocate(arena, frame_count, sizeof(*all.items)),
                             .ranks = arena_allocate(arena, frame_count, sizeof(*all.ranks))};
    for (uint32_t i = 0; i < frame_count; i++)
        all.ranks[i] = NO_RANK;
    SCOPED(functions_deinit) struct functions functions;
    functions_init(&functions, view);
    gather_by_key(&all, arena, &functions);
    keep_worthy(&all, arena, frame_count);
    return all;
}
