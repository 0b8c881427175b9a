/* --slowest: the longest single calls, of all functions or of one. */
#include "post/view/subject.h"
#include "post/write/text/listing.h"
#include "post/write/text/stacks.h"

#include <stdlib.h>

static const struct column columns[] = {
    {"duration", COLUMN_NUMBER, 0}, {"function", COLUMN_TEXT, 0}, {"start", COLUMN_NUMBER, 1},
    {"ordinal", COLUMN_NUMBER, 2},  {"of", COLUMN_NUMBER, 7},     {"process", COLUMN_NUMBER, 6},
    {"thread", COLUMN_TEXT, 4},     {"labels", COLUMN_TEXT, 5},   {"notes", COLUMN_TEXT, 0},
    {"path", COLUMN_TEXT, 3},
};

struct slow_row {
    const struct slow_call *call;
    const struct thread *thread;
    size_t rank; /* in the order of the inputs, which settles ties */
};

struct slow_calls {
    struct slow_row *rows;
    size_t count, capacity;
    uint64_t unlisted_ns; /* the longest that a timed call without a row can be */
    uint64_t untimed_calls;
};

/* Each array has a flag for each frame, or is NULL for all frames. */
static void gather_thread(struct slow_calls *calls, const struct thread *thread, const bool *is_subject,
                          const bool *chosen_frames)
{
    const struct timeline *timeline = thread->timeline;
    SCOPED_FREE bool *is_wanted = allocate(timeline->path_count, sizeof(*is_wanted));
    for (uint32_t i = 1; i < timeline->path_count; i++) {
        const struct timeline_path *path = &timeline->paths[i];
        is_wanted[i] = (!is_subject || is_subject[path->frame]) &&
                       (!chosen_frames || chosen_frames[path->frame]) &&
                       thread_part_is_selected(thread, path->labels);
        if (is_wanted[i]) {
            calls->unlisted_ns = greatest_number(calls->unlisted_ns, timeline->unlisted_ns[i]);
            saturating_add_to(&calls->untimed_calls, path->untimed_calls);
        }
    }
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        if (!is_wanted[timeline->slowest[i].path])
            continue;
        APPEND_TO(calls->rows, calls->count, calls->capacity,
                  (struct slow_row){&timeline->slowest[i], thread, calls->count});
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct slow_row *a = left;
    const struct slow_row *b = right;
    int order = compare_numbers(b->call->duration_ns, a->call->duration_ns);
    return order ? order : compare_numbers(a->rank, b->rank);
}

static void add_row(struct grid *grid, const struct view *view, const struct slow_row *row)
{
    const struct slow_call *call = row->call;
    const struct timeline_path *path = &row->thread->timeline->paths[call->path];
    SCOPED_FREE char *thread = thread_label(row->thread);
    SCOPED_FREE char *stack = spell_timeline_path(view, row->thread->timeline, call->path);
    grid_add(grid, "%s%s", inexact_signs(call->flags, false),
             format_duration((double)call->duration_ns).text);
    grid_add_text(grid, view->names[path->frame]);
    grid_add(grid, "%.6f s", (double)call->start_ns / 1e9);
    grid_add_text(grid, call->ordinal ? format_count(call->ordinal).text : "-");
    /* A call is numbered under the labels that it began with, but listed under those that it ended with. */
    grid_add_text(grid, thread_next_part(row->thread) ? "" : format_count(path->calls).text);
    grid_add_text(grid, view->profile->run_count > 1 ? print_number("%u", row->thread->run->pid).text : "");
    grid_add_text(grid, thread);
    grid_add_text(grid, label_set_text(&grid->arena, path->labels));
    grid_add(grid, "%s%s%s", call->flags & EVENT_OPEN ? "open" : "",
             call->flags == (EVENT_OPEN | EVENT_ESTIMATED) ? ", " : "",
             call->flags & EVENT_ESTIMATED ? "estimated" : "");
    grid_add_text(grid, stack);
}

/* `flags` are those of any of the `shown` rows. */
static void print_notes(struct listing *listing, const struct slow_calls *calls, size_t shown, unsigned flags)
{
    if (calls->unlisted_ns <= calls->rows[shown - 1].call->duration_ns)
        listing_print(listing, "No timed call longer than the last of these is missing.");
    else
        listing_print(listing,
                      "The list is complete down to %s. Below that, it has only each path's longest calls.",
                      format_duration((double)calls->unlisted_ns).text);
    if (calls->untimed_calls)
        listing_print(listing,
                      "%s call%s only counted. A slow one is listed if the sampler found it; "
                      "IFLAME_TIMING=all times all but those that are folded into a recursion, or are of "
                      "brief functions.",
                      format_count(calls->untimed_calls).text, calls->untimed_calls == 1 ? " was" : "s were");
    if (flags & EVENT_ESTIMATED)
        listing_print(
            listing, "estimated: the call was not timed, and lasted at least as long as the sampler saw it.");
    if (flags & EVENT_OPEN)
        listing_print(listing, "open: the call had not ended when the trace was written.");
    listing_print(listing, "The start is since the process began. The ordinal counts the thread's calls on "
                           "that path and with those labels, from 1. Durations include the cost of the hooks "
                           "within the call.");
}

static void print_calls(struct listing *listing, struct slow_calls *calls, size_t row_limit)
{
    qsort(calls->rows, calls->count, sizeof(*calls->rows), compare_rows);
    listing_begin(listing, columns, COUNT_OF(columns));
    const struct run *run = listing->view->profile->runs;
    if (run->shown_arguments && run->command)
        listing_print(listing, "%s", run->command);
    size_t shown = within_limit(calls->count, row_limit), left_out = calls->count - shown;
    unsigned flags = 0;
    for (size_t i = 0; i < shown; i++) {
        add_row(&listing->grid, listing->view, &calls->rows[i]);
        flags |= calls->rows[i].call->flags;
    }
    const char *remark = arena_print(&listing->grid.arena, "--limit 0 shows %s more call%s.",
                                     format_count(left_out).text, plural(left_out));
    listing_print_rows(listing, left_out ? remark : NULL);
    print_notes(listing, calls, shown, flags);
    grid_deinit(&listing->grid);
}

static bool refuse(const struct run *run, struct error *error)
{
    const char *remedy =
        "Check the selection. Calls that only samples saw, and truncated ones, have no durations.";
    if (run && run->is_imported)
        remedy = "An imported profile has only sums, and no single calls. Use --table or --tree.";
    else if (run && run->sampling.without_hooks)
        remedy = "A build with --iflame-no-hooks sees no single calls. Build it with hooks.";
    else if (run && run->timing == RUN_TIMING_OFF)
        remedy = "Run the program again without IFLAME_TIMING=off.";
    return fail(error, remedy, "%s: --slowest found no timed call", run ? run->input : "the input");
}

bool write_slowest(FILE *out, const struct view *view, const struct write_options *options,
                   struct error *error)
{
    SCOPED_FREE bool *is_subject = NULL;
    if (options->function && !(is_subject = find_subject(view, "--slowest", options->function, error)))
        return false;
    struct slow_calls calls = {0};
    FOR_EACH_THREAD (run, thread, view->profile->runs)
        if (thread->timeline)
            gather_thread(&calls, thread, is_subject, options->chosen_frames);
    if (calls.count > 0)
        print_calls(&(struct listing){out, view, .width = options->columns}, &calls, options->row_limit);
    free(calls.rows);
    return calls.count > 0 || refuse(view->profile->runs, error);
}
