/* A thread's slowest calls and their breakdowns, as post/viewer/html/model/slow_calls.js reads them. */
#include "post/view/slow_calls.h"
#include "post/write/html/parts.h"
#include "post/write/html/values.h"

#include <stdlib.h>

enum { OMISSION_BITS = 2 };
_Static_assert(OMISSION_COUNT <= 1 << OMISSION_BITS, "see slow_calls.js");

/* `columns` has one for each part of the whole. */
static void add_figures(struct packed_column *columns, const struct figures *figures)
{
    for (int i = 0; i < FIGURE_WHOLE; i++)
        packed_column_add(&columns[i], figures->ns[i]);
}

static json_t *pack_calls(const struct timeline *timeline, uint64_t offset_ns)
{
    enum { START, DURATION, ORDINAL, PATH, FLAGS, OMISSIONS, COLUMN_COUNT };
    static const char *const keys[] = {"start", "duration", "ordinal", "path", "flags", "omissions"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    SCOPED_FREE unsigned *omissions = allocate(timeline->slowest_count, sizeof(*omissions));
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        SCOPED_FREE uint8_t *found = find_omissions(timeline, figure, NULL);
        for (size_t i = 0; i < timeline->slowest_count; i++)
            omissions[i] |= (unsigned)found[i] << OMISSION_BITS * figure;
    }
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        const struct slow_call *call = &timeline->slowest[i];
        packed_column_add(&columns[START], offset_ns + call->start_ns);
        packed_column_add(&columns[DURATION], call->duration_ns);
        packed_column_add(&columns[ORDINAL], call->ordinal);
        packed_column_add(&columns[PATH], call->path);
        packed_column_add(&columns[FLAGS], call->flags);
        packed_column_add(&columns[OMISSIONS], omissions[i]);
    }
    return packed_columns_finish(json_object(), keys, columns, COLUMN_COUNT);
}

static json_t *pack_breakdowns(const struct timeline *timeline)
{
    enum { CALL = FIGURE_WHOLE, SAMPLED, ESTIMATED, CALLEES, COLUMN_COUNT };
    static const char *const keys[] = {"running", "blocked",   "preempted", "call",
                                       "sampled", "estimated", "callees"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        const struct breakdown *breakdown = timeline->slowest[i].breakdown;
        if (!breakdown)
            continue;
        add_figures(columns, &breakdown->figures);
        packed_column_add(&columns[CALL], i);
        packed_column_add(&columns[SAMPLED], breakdown->sampled_ns);
        packed_column_add(&columns[ESTIMATED], breakdown->is_split_estimated);
        packed_column_add(&columns[CALLEES], breakdown->callee_count);
    }
    return packed_columns_finish(json_object(), keys, columns, COLUMN_COUNT);
}

static json_t *pack_callees(const struct timeline *timeline)
{
    enum { FRAME = FIGURE_WHOLE, INNER_FRAME, INNER, COLUMN_COUNT };
    static const char *const keys[] = {"running", "blocked", "preempted", "frame", "innerFrame", "inner"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        const struct breakdown *breakdown = timeline->slowest[i].breakdown;
        for (uint32_t j = 0; breakdown && j < breakdown->callee_count; j++) {
            add_figures(columns, &breakdown->callees[j].figures);
            packed_column_add(&columns[FRAME], breakdown->callees[j].frame);
            packed_column_add(&columns[INNER_FRAME], breakdown->callees[j].inner_frame);
            packed_column_add(&columns[INNER], breakdown->callees[j].inner_ns);
        }
    }
    return packed_columns_finish(json_object(), keys, columns, COLUMN_COUNT);
}

static json_t *pack_unranked(const struct timeline *timeline)
{
    static const char *const keys[] = {"running", "blocked", "preempted", "whole"};
    struct packed_column columns[FIGURE_COUNT] = {0};
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        SCOPED_FREE uint64_t *bounds = find_unranked_ns(timeline, figure);
        for (uint32_t i = 0; i < timeline->path_count; i++)
            packed_column_add(&columns[figure], bounds[i]);
    }
    return packed_columns_finish(json_object(), keys, columns, FIGURE_COUNT);
}

json_t *pack_slowest(const struct timeline *timeline, uint64_t offset_ns)
{
    return json_pack("{so so so so}", "calls", pack_calls(timeline, offset_ns), "breakdowns",
                     pack_breakdowns(timeline), "callees", pack_callees(timeline), "unranked",
                     pack_unranked(timeline));
}
