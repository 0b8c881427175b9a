/* The threads of a server mostly wait for work, so by wall time its heaviest functions are poll and the like.
 * Unless the user has chosen a weight, such a report starts with the functions that used the CPU. */
#include "post/write/text/listing.h"

enum { BUSIEST_FUNCTIONS = 5 };

static const struct column columns[] = {
    {"calls", FIELD_CALLS, 0},   {"cpu", FIELD_SELF, 0},      {"of all cpu", COLUMN_SHARE, 1},
    {"labels", FIELD_LABELS, 0}, {"function", FIELD_NAME, 0},
};

static void print_busiest(struct listing *outer)
{
    struct view by_cpu = *outer->view; /* it borrows all that the view owns */
    by_cpu.settings.weight = &weights[WEIGHT_CPU];
    SCOPED(functions_deinit) struct functions functions;
    list_functions(&functions, &by_cpu, NULL);
    struct listing listing = {outer->out, &by_cpu, .width = outer->width};
    listing_begin(&listing, columns, COUNT_OF(columns));
    for (size_t i = 0; i < within_limit(functions.count, BUSIEST_FUNCTIONS); i++) {
        const struct function *function = &functions.items[i];
        if (function->measures.values[METRIC_CPU_NS])
            listing_add_row(&listing, &(struct row){function, shown_calls(function), self_share(function),
                                                    .name = function->name});
    }
    listing_print_rows(&listing, "All time, with the waiting:");
    outer->shows.estimate |= listing.shows.estimate;
    grid_deinit(&listing.grid);
}

void print_idleness(struct listing *listing, const struct write_options *options)
{
    const struct view *view = listing->view;
    uint64_t all_ns = view_sum(view, METRIC_SELF_NS), blocked_ns = view_sum(view, METRIC_BLOCKED_NS);
    if (!options->has_default_weight || view->settings.weight->metric != METRIC_SELF_NS ||
        view->settings.per_call.calls || blocked_ns <= all_ns / 2)
        return;
    bool has_busiest = view_sum(view, METRIC_CPU_NS) && !view->settings.inverted;
    /* A program is not idle if its main thread only waits for one that works. */
    const struct summary *summary = &view->summary;
    uint64_t busy_ns = saturating_add(saturating_subtract(all_ns, blocked_ns), summary->overhead_ns);
    bool was_busy = summary->duration_ns && busy_ns > summary->duration_ns / 2;
    listing_print(
        listing, "%s %s of this time is waiting. %s",
        was_busy ? "Some threads were busy, but" : "Mostly idle:", format_share(blocked_ns, all_ns).text,
        has_busiest ? "The CPU time went here (more with --weight cpu):" : "--weight cpu leaves that out.");
    if (has_busiest)
        print_busiest(listing);
    else
        fputc('\n', listing->out);
}
