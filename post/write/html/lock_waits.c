/* The waits for locks on the timeline, as post/viewer/html/model/locks.js reads them. */
#include "post/view/locks.h"
#include "post/write/html/parts.h"
#include "post/write/html/values.h"

#include <stdlib.h>

json_t *pack_lock_waits(const struct view *view)
{
    enum { LANE, START, DURATION, LOCK, HOLDER, PATH, HOLD_START, OVERLAP, COLUMN_COUNT };
    static const char *const keys[] = {"lane",   "start", "duration",  "lock",
                                       "holder", "path",  "holdStart", "overlap"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    struct text_table titles = {0};
    SCOPED(arena_deinit) struct arena arena = {0};
    struct lanes lanes = list_lanes_of_page(view->profile);
    size_t count;
    const struct lock_link *links = link_lock_waits(&arena, &lanes, &count);
    for (const struct lock_link *link = links; link < links + count; link++) {
        const struct lock_span *wait = link->wait.span, *hold = link->hold.span;
        packed_column_add(&columns[LANE], link->wait.lane);
        packed_column_add(&columns[START], lanes.items[link->wait.lane].offset_ns + wait->start_ns);
        packed_column_add(&columns[DURATION], wait->duration_ns);
        packed_column_add(&columns[LOCK], text_table_number(&titles, lock_title(&arena, view, wait->lock)));
        packed_column_add(&columns[HOLDER], link->hold.lane);
        packed_column_add(&columns[PATH], hold ? hold->path : 0);
        packed_column_add(&columns[HOLD_START],
                          hold ? saturating_subtract(hold->start_ns, wait->start_ns) : 0);
        packed_column_add(&columns[OVERLAP], link->overlap_ns);
    }
    free(lanes.items);
    return json_pack("{so so}", "titles", page_text_table(&titles), "columns",
                     packed_columns_finish(json_object(), keys, columns, COLUMN_COUNT));
}
