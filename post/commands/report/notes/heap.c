/* What a user must know about a report that is weighted by memory. */
#include "post/commands/report/notes/notes.h"

#include <string.h>

static const char record_them[] = "Run the program again with IFLAME_ALLOC=on.";

/* The names of the heaps that have figures and are not on the paths, or NULL. */
static const char *list_other_heaps(struct profile *profile)
{
    const char *list = NULL;
    for (const struct heap *heap = heaps_merge(&profile->arena, profile->runs); heap; heap = heap->next)
        if (!heap->is_on_paths && heap->observation != HEAP_UNOBSERVED)
            list = arena_join(&profile->arena, list, ", ", heap->name);
    return list;
}

static bool has_on_paths(const struct profile *profile, const char *name)
{
    for (const struct run *run = profile->runs; run; run = run->next) {
        const struct heap *heap = heap_on_paths(run);
        if (heap && strcmp(heap->name, name) == 0)
            return true;
    }
    return false;
}

bool check_heap_name(const char *name, struct profile *profile, struct error *error)
{
    bool is_named = false;
    for (const struct heap *heap = heaps_merge(&profile->arena, profile->runs); heap; heap = heap->next)
        is_named |= strcmp(heap->name, name) == 0;
    const struct run *run = profile->runs;
    if (!run || has_on_paths(profile, name))
        return true;
    if (is_named)
        return fail(error, "Save the original trace again with this --heap.",
                    "%s: this was saved with the paths of another heap than '%s'", run->input, name);
    const char *list = list_other_heaps(profile);
    return fail(error,
                list                             ? arena_print(&profile->arena, "The heaps are: %s.", list)
                : run->is_imported || run->heaps ? "Leave --heap out."
                                                 : record_them,
                "%s: no heap named '%s' was recorded", run->input, name);
}

bool refuse_heap_weight(const struct weight *weight, struct profile *profile, struct error *error)
{
    const struct run *run = profile->runs;
    const struct heap *heap = heap_on_paths(run);
    if (run_is_pulled(run) && weight->metric == METRIC_PEAK_BYTES)
        return fail(error, "Name the traces that were pushed.", "%s: a pulled trace has no %s", run->input,
                    weight->name);
    if (!heap)
        return fail(error, record_them, "%s: --weight %s needs allocations, which this run did not record",
                    run->input, weight->name);
    if (heap->observation == HEAP_UNOBSERVED) {
        const char *list = list_other_heaps(profile);
        return fail(error,
                    list ? arena_print(&profile->arena, "--heap chooses from: %s.", list) : heap->remedy,
                    "%s: --weight %s needs allocations, and the allocator could not be observed", run->input,
                    weight->name);
    }
    if (weight->metric == METRIC_PEAK_BYTES && heap->counts.greatest_bytes == HEAP_UNKNOWN)
        return fail(error, "Leave --since out, or use --weight leaked-bytes for what has grown.",
                    "%s: the peak was before the snapshot", run->input);
    return fail(error, "Check the selection.", "%s: no path has any %s", run->input, weight->meaning);
}

bool check_heaps_agree(const struct profile *profile, struct error *error)
{
    const struct heap *first = NULL;
    for (const struct run *run = profile->runs; run; run = run->next) {
        const struct heap *heap = heap_on_paths(run);
        if (heap && first && !heaps_are_namesakes(heap, first))
            return fail(error, "Save and read all inputs with the same --heap.",
                        "%s: its bytes are of the heap '%s', and cannot be added to those of '%s'",
                        run->input, heap->name, first->name);
        first = first ? first : heap;
    }
    return true;
}

static void note_run(const struct weight *weight, const struct run *run, struct profile *profile)
{
    const struct heap *heap = heap_on_paths(run);
    bool is_about_live = weight->metric == METRIC_LEAKED_BYTES || weight->metric == METRIC_PEAK_BYTES;
    if (!heap) {
        if (!run->is_imported && !(run->threads && measures_know(&run->threads->sums, weight->metric)))
            profile_notice(profile, NOTICE_WARNING,
                           "%s has no record of this heap, and adds nothing to --weight %s", run->input,
                           weight->name);
        return;
    }
    if (run->sampling.without_hooks)
        profile_notice(profile, NOTICE_HINT,
                       "%s: allocations get their paths from hooks. Build without --iflame-no-hooks.",
                       run->input);
    if (run->since && is_about_live)
        profile_notice(profile, NOTICE_HINT,
                       "with --since, each path shows what it holds more than at the snapshot");
    else if (weight->metric == METRIC_LEAKED_BYTES && run->ending != RUN_EXITED)
        profile_notice(
            profile, NOTICE_HINT,
            "%s: the process has not exited normally, so these bytes were live but need not be leaks",
            run->input);
    if (heap->losses.paused_allocations)
        profile_notice(profile, NOTICE_HINT, "%s: allocations left out, as recording was paused: %s",
                       run->input, format_count(heap->losses.paused_allocations).text);
}

void note_heap_weight(const struct view_settings *settings, struct profile *profile)
{
    size_t count = 0;
    for (const struct run *run = profile->runs; run; run = run->next) {
        note_run(settings->weight, run, profile);
        count += heap_on_paths(run) != NULL;
    }
    if (count > 1 && settings->weight->metric == METRIC_PEAK_BYTES)
        profile_notice(
            profile, NOTICE_HINT,
            "each of the %zu processes is counted at its own peak, so they may never have had this much "
            "at once",
            count);
    const char *list = settings->heap ? NULL : list_other_heaps(profile);
    if (list)
        profile_notice(profile, NOTICE_HINT,
                       "this leaves out the program's other heaps, which --heap shows: %s", list);
}
