/* The lines above a listing, which say what was profiled and what its shares are of. */
#include "post/support/text.h"
#include "post/write/heap_facts.h"
#include "post/write/phrases.h"
#include "post/write/text/listing.h"

void listing_print_caption(struct listing *listing)
{
    const struct view *view = listing->view;
    const struct summary *summary = &view->summary;
    struct arena *arena = &listing->grid.arena;
    if (view->profile->runs) {
        const char *title = text_escape(arena, describe_runs(arena, view->profile->runs), "");
        fprintf(listing->out, "%s\n",
                listing->width > 3 ? text_shorten(arena, title, listing->width) : title);
    }

    const char *facts = NULL;
    if (view_knows(view, METRIC_CALLS))
        facts = describe_weight(arena, &weights[WEIGHT_CALLS], summary->calls);
    if (view_sum(view, METRIC_SAMPLES) && !view->settings.selection)
        facts = arena_join(arena, facts, ", ",
                           describe_weight(arena, &weights[WEIGHT_SAMPLES], view_sum(view, METRIC_SAMPLES)));
    if (summary->thread_count || !summary->is_imported)
        facts =
            arena_join(arena, facts, ", ",
                       arena_print(arena, "%s%s thread%s", summary->may_have_fewer_threads ? "up to " : "",
                                   format_count(summary->thread_count).text, plural(summary->thread_count)));
    if (summary->duration_ns)
        facts = arena_join(arena, facts, ", ",
                           arena_print(arena, "ran for %s%s%s", inexact_signs(summary->end_unknown, false),
                                       format_duration((double)summary->duration_ns).text,
                                       view_is_range(view) ? " in the range" : ""));
    if (summary->paused_ns && facts)
        facts = arena_print(arena, "%s (%s paused)", facts, format_duration((double)summary->paused_ns).text);
    if (facts && summary->knows_overhead && view_knows(view, METRIC_SELF_NS))
        facts = arena_print(arena, "%s, overhead ~%s (%s)", facts,
                            format_duration((double)summary->overhead_ns).text,
                            view->settings.raw_times ? "left in" : "taken out");
    if (facts)
        listing_print(listing, "%s", facts);

    for (const struct heap *heap = view->heaps; heap; heap = heap->next)
        if (heap->is_on_paths)
            listing_print(listing, "%s", describe_heap(arena, heap, view->profile->runs));

    const struct times_source *times = &view->profile->times;
    if (times->runs)
        listing_print(listing, "Times from %s%s: %s", times->runs->input,
                      times->run_count > 1 ? arena_print(arena, " and %zu more", times->run_count - 1) : "",
                      describe_join(arena, times));

    const char *selection = view->settings.selection;
    listing_print(listing, "100%% is %s%s%s", describe_whole(arena, view), selection ? ", with " : "",
                  or_empty(selection));
    const struct per_call *per_call = &view->settings.per_call;
    if (per_call->calls)
        listing_print(listing, "\"each\" is for each call of %s, which has %s", per_call->function,
                      describe_weight(arena, &weights[WEIGHT_CALLS], per_call->calls));
    fputc('\n', listing->out);
}
