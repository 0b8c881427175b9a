/* The call sites in the page's data, which post/viewer/html/model/call_sites.js describes. */
#include "post/view/call_sites.h"

#include "post/view/fields.h"
#include "post/write/html/parts.h"
#include "post/write/html/values.h"

static json_t *pack_totals(const struct view *view, const struct call_sites *sites)
{
    json_t *totals = json_object();
    for (const struct weight *weight = weights; weight < weights + WEIGHT_COUNT; weight++) {
        struct packed_column values = {0};
        if (!view_knows(view, weight->metric) || weight->metric == METRIC_CALLS)
            continue;
        for (const struct call_site *site = sites->items; site < sites->items + sites->count; site++) {
            const struct measures *total = &site->calls.total;
            packed_column_add(
                &values, saturating_add(total->values[weight->metric], measures_know(total, weight->metric)));
        }
        json_object_set_new(totals, metric_key(weight->metric), packed_column_finish(&values));
    }
    return totals;
}

json_t *pack_call_sites(const struct view *view)
{
    enum { HEADING, FRAME, CALLER, CALLEE, FILE_PATH, LINE, CALLS, FOLDED, MARKS, COLUMN_COUNT };
    static const char *const keys[] = {"heading", "frame", "caller", "callee", "file",
                                       "line",    "calls", "folded", "marks"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    struct text_table files = {0};
    SCOPED(call_sites_deinit) struct call_sites sites;
    call_sites_init(&sites, view, NULL, true);
    for (const struct call_site *site = sites.items; site < sites.items + sites.count; site++) {
        const struct function *calls = &site->calls;
        struct value count = shown_calls(calls);
        packed_column_add(&columns[HEADING], site->heading);
        packed_column_add(&columns[FRAME], function_frame_index(calls));
        packed_column_add(&columns[CALLER], calls->caller);
        packed_column_add(&columns[CALLEE], site->callee);
        packed_column_add(&columns[FILE_PATH], text_table_number(&files, calls->frame->site->file));
        packed_column_add(&columns[LINE], calls->frame->site->line);
        packed_column_add(&columns[CALLS], saturating_add(count.integer, count.type != VALUE_UNKNOWN));
        packed_column_add(&columns[FOLDED], saturating_add(calls->measures.values[METRIC_FOLDED], 1));
        packed_column_add(&columns[MARKS], (calls->total_estimated ? MARK_TOTAL_ESTIMATED : 0) |
                                               (calls->measures.marks & MARK_PARTLY_TIMED) |
                                               (calls->total.marks & MARK_LAST_SEEN));
    }
    json_t *packed =
        json_pack("{so so}", "totals", pack_totals(view, &sites), "files", page_text_table(&files));
    return packed_columns_finish(packed, keys, columns, COLUMN_COUNT);
}
