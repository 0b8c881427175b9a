#include "post/view/modules.h"

#include "post/support/hash.h"

#include <stdlib.h>

static int compare_modules(const void *left, const void *right)
{
    const struct module_counts *a = left, *b = right;
    return a->calls != b->calls ? compare_numbers(b->calls, a->calls) : strcmp(a->name, b->name);
}

struct modules list_modules_of_view(struct arena *arena, const struct view *view)
{
    struct modules modules = {0};
    SCOPED(map_deinit) struct map indexes = {0}, counted = {0};
    for (uint32_t i = 1; i < view->node_count; i++) {
        const struct frame *frame = view_frame(view, i);
        if (frame->kind == FRAME_ZONE)
            saturating_add_to(&modules.zone_entries, view->nodes[i].measures.values[METRIC_CALLS]);
        if (!frame->module || !frame_is_function(frame) || frame->kind == FRAME_ZONE)
            continue;
        uint32_t index = map_intern(&indexes, hash_text(frame->module, 0), (uint32_t)modules.count);
        if (index >= modules.count) {
            modules.items = arena_make_room(arena, modules.items, modules.count, sizeof(*modules.items));
            modules.items[modules.count++] = (struct module_counts){.name = frame->module};
        }
        const struct measures *measures = &view->nodes[i].measures;
        if (measures_counted_by_itself(measures)) {
            modules.items[index].function_count += map_add(&counted, view->nodes[i].frame);
            saturating_add_to(&modules.items[index].calls, measures->values[METRIC_CALLS]);
        }
    }
    if (modules.count)
        qsort(modules.items, modules.count, sizeof(*modules.items), compare_modules);
    return modules;
}
