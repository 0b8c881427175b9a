/* The spells of all paths in the page's data, as post/viewer/html/model/history.js reads them. */
#include "post/support/numbers.h"
#include "post/transform/range.h"
#include "post/write/html/parts.h"
#include "post/write/packing.h"

/* For each node that heads a thread's paths, the offset of its run. The caller frees the array. */
static uint64_t *find_offsets(struct node_finder *finder)
{
    uint64_t *offsets = allocate(finder->view->node_count, sizeof(*offsets));
    FOR_EACH_THREAD (run, thread, finder->view->profile->runs)
        offsets[find_thread_node(finder, thread)] = run->history.offset_ns;
    offsets[ROOT_NODE] = 0;
    return offsets;
}

static json_t *pack_spell_columns(json_t *object, struct node_finder *finder)
{
    enum { COUNTS, GAP, LENGTH, NS, KIND, COLUMN_COUNT };
    static const char *const keys[] = {"counts", "gap", "length", "ns", "kind"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    const struct view *view = finder->view;
    SCOPED_FREE uint64_t *offsets = find_offsets(finder);
    for (uint32_t node = 0; node < view->node_count; node++) {
        offsets[node] += offsets[view->nodes[node].parent];
        SCOPED_FREE struct spells *spells = spells_sorted(view->nodes[node].measures.spells);
        packed_column_add(&columns[COUNTS], spells_count(spells));
        uint64_t previous_ns = 0;
        for (size_t i = 0; i < spells_count(spells); i++) {
            const struct spell *spell = &spells->items[i];
            uint64_t from_ns = saturating_add(offsets[node], spell->stretch.from_ns);
            packed_column_add(&columns[GAP], from_ns - previous_ns);
            packed_column_add(&columns[LENGTH], spell->stretch.to_ns - spell->stretch.from_ns);
            packed_column_add(&columns[NS], spell->ns);
            packed_column_add(&columns[KIND], spell->kind);
            previous_ns = from_ns;
        }
    }
    return packed_columns_finish(object, keys, columns, COLUMN_COUNT);
}

json_t *pack_history(struct node_finder *finder)
{
    const struct view *view = finder->view;
    json_t *runs = json_array();
    uint64_t step_ns = 0;
    bool is_complete = !view->profile->times.runs, is_lossy = false;
    for (const struct run *run = view->profile->runs; run; run = run->next) {
        const struct stretch stretch = stretch_on_axis(run);
        is_complete &= !run->is_one_of_many && (run->history.grain_ns || !run->threads);
        is_lossy |= run->history.lost_ns > 0;
        step_ns = greatest_number(step_ns, run_resolution_ns(run));
        if (run->duration_ns)
            json_array_append_new(runs, json_pack("[ff]", (double)stretch.from_ns, (double)stretch.to_ns));
    }
    if (!is_complete || !step_ns || !json_array_size(runs)) {
        json_decref(runs);
        return json_null();
    }
    return pack_spell_columns(
        json_pack("{so sf sb}", "runs", runs, "stepNs", (double)step_ns, "isLossy", is_lossy), finder);
}
