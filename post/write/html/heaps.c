/* The heaps in the page's data, which post/viewer/html/model/heaps.js describes. */
#include "post/support/numbers.h"
#include "post/write/heap_facts.h"
#include "post/write/html/parts.h"
#include "post/write/html/values.h"

static json_t *pack_curve(const struct run *run, const struct heap *heap, uint64_t offset_ns)
{
    enum { STARTS, ENDS, GREATEST, LAST, COLUMN_COUNT };
    static const char *const keys[] = {"starts", "ends", "greatest", "last"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    for (const struct heap_step *step = heap->steps; step < heap->steps + heap->step_count; step++) {
        packed_column_add(&columns[STARTS], saturating_add(offset_ns, step->start_ns));
        packed_column_add(&columns[ENDS], saturating_add(offset_ns, step->end_ns));
        packed_column_add(&columns[GREATEST], step->greatest);
        packed_column_add(&columns[LAST], step->last);
    }
    uint64_t end_ns = heap->steps[heap->step_count - 1].end_ns;
    if (!heap->steps_are_cut && saturating_add(run->since_ns, run->duration_ns) > end_ns)
        end_ns = saturating_add(run->since_ns, run->duration_ns);
    json_t *curve = json_pack("{sI sf sb}", "pid", (json_int_t)run->pid, "end",
                              (double)offset_ns + (double)end_ns, "cut", heap->steps_are_cut);
    return packed_columns_finish(curve, keys, columns, COLUMN_COUNT);
}

static json_t *pack_curves(const struct profile *profile, const struct heap *merged)
{
    json_t *curves = json_array();
    for (const struct run *run = profile->runs; run; run = run->next)
        for (const struct heap *heap = run->heaps; heap; heap = heap->next)
            if (heap->step_count && !run->is_one_of_many && heaps_are_namesakes(heap, merged))
                json_array_append_new(curves, pack_curve(run, heap, run->history.offset_ns));
    return curves;
}

json_t *pack_heaps(const struct view *view)
{
    json_t *heaps = heaps_to_json(view->heaps);
    SCOPED(arena_deinit) struct arena arena = {0};
    size_t index = 0;
    for (const struct heap *heap = view->heaps; heap; heap = heap->next) {
        json_t *object = json_array_get(heaps, index++);
        json_object_set_new(object, "summary", page_text(describe_heap(&arena, heap, view->profile->runs)));
        json_object_set_new(object, "curves", pack_curves(view->profile, heap));
    }
    return heaps;
}
