/* The longest single calls, of all functions or of one. */
#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/view/subject.h"
#include "post/write/grid.h"
#include "post/write/writer.h"

#include <stdlib.h>

enum { NOTE_INDENT = 2, PATH_FRAMES_MAX = 512 };

enum { DURATION, FUNCTION, START, ORDINAL, CALLS, PROCESS, THREAD, LABELS, NOTES, PATH, COLUMN_COUNT };

static const struct grid_column columns[COLUMN_COUNT] = {
    [DURATION] = {"duration", false, 0}, [FUNCTION] = {"function", true, 0},
    [START] = {"start", false, 1},       [ORDINAL] = {"ordinal", false, 2},
    [CALLS] = {"of", false, 7},          [PROCESS] = {"process", false, 6},
    [THREAD] = {"thread", true, 4},      [LABELS] = {"labels", true, 5},
    [NOTES] = {"notes", true, 0},        [PATH] = {"path", true, 3},
};

struct row {
    const struct slow_call *call;
    const struct run *run;
    const struct thread *thread;
    size_t rank; /* in the order of the inputs, which settles ties */
};

struct listing {
    const struct view *view;
    const struct write_options *options;
    const bool *is_subject; /* for each frame; NULL for all */
    struct row *rows;
    size_t count, capacity;
    uint64_t unlisted_ns; /* the longest that a timed call without a row can be */
    uint64_t untimed_calls;
    uint8_t flags; /* of any row that is shown */
};

static bool part_is_selected(const struct thread *thread, const struct label_set *labels)
{
    for (const struct thread *part = thread; part; part = thread_next_part(part))
        if (part->labels == labels)
            return part->selected;
    return false;
}

static void gather_thread(struct listing *listing, const struct run *run, const struct thread *thread)
{
    const struct timeline *timeline = thread->timeline;
    bool *is_wanted = allocate(timeline->path_count, sizeof(*is_wanted));
    for (uint32_t i = 1; i < timeline->path_count; i++) {
        const struct timeline_path *path = &timeline->paths[i];
        is_wanted[i] = (!listing->is_subject || listing->is_subject[path->frame]) &&
                       (!listing->options->chosen_frames || listing->options->chosen_frames[path->frame]) &&
                       part_is_selected(thread, path->labels);
        if (is_wanted[i] && timeline->unlisted_ns[i] > listing->unlisted_ns)
            listing->unlisted_ns = timeline->unlisted_ns[i];
        listing->untimed_calls =
            saturating_add(listing->untimed_calls, is_wanted[i] ? path->untimed_calls : 0);
    }
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        if (!is_wanted[timeline->slowest[i].path])
            continue;
        listing->rows = grow(listing->rows, &listing->capacity, listing->count + 1, sizeof(*listing->rows));
        listing->rows[listing->count] = (struct row){&timeline->slowest[i], run, thread, listing->count};
        listing->count++;
    }
    free(is_wanted);
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    int order = compare_numbers(b->call->duration_ns, a->call->duration_ns);
    return order ? order : compare_numbers(a->rank, b->rank);
}

static void add_path(struct grid *grid, const struct view *view, const struct timeline *timeline,
                     uint32_t path)
{
    uint32_t frames[PATH_FRAMES_MAX], count = 0;
    for (; path && count < PATH_FRAMES_MAX; path = timeline->paths[path].parent)
        frames[count++] = timeline->paths[path].frame;
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    fputs(path ? "... > " : "", buffer.stream);
    while (count-- > 0)
        fprintf(buffer.stream, "%s%s", view->names[frames[count]], count ? " > " : "");
    char *text = text_buffer_close(&buffer);
    grid_add(grid, "%s", text);
    free(text);
}

static void add_row(struct grid *grid, const struct view *view, const struct row *row)
{
    const struct slow_call *call = row->call;
    const struct timeline_path *path = &row->thread->timeline->paths[call->path];
    const char *labels = label_set_text(&grid->arena, path->labels);
    char *thread = thread_label(row->thread);
    grid_add(grid, "%s%s", call->flags ? ">" : "", format_duration((double)call->duration_ns).text);
    grid_add(grid, "%s", view->names[path->frame]);
    grid_add(grid, "%.6f s", (double)call->start_ns / 1e9);
    grid_add(grid, "%s", call->ordinal ? format_count(call->ordinal).text : "-");
    /* A call is numbered under the labels that it began with, but listed under those that it ended with. */
    grid_add(grid, "%s", thread_next_part(row->thread) ? "" : format_count(path->calls).text);
    grid_add(grid, "%s", view->profile->run_count > 1 ? arena_print(&grid->arena, "%u", row->run->pid) : "");
    grid_add(grid, "%s", thread);
    grid_add(grid, "%s", labels ? labels : "");
    grid_add(grid, "%s%s%s", call->flags & EVENT_OPEN ? "open" : "",
             call->flags == (EVENT_OPEN | EVENT_ESTIMATED) ? ", " : "",
             call->flags & EVENT_ESTIMATED ? "estimated" : "");
    add_path(grid, view, row->thread->timeline, call->path);
    free(thread);
}

static void print_notes(FILE *out, const struct listing *listing, size_t shown, const char *dropped)
{
    struct arena arena = {0};
    uint64_t last_ns = listing->rows[shown - 1].call->duration_ns;
    const struct {
        bool applies;
        const char *text;
    } notes[] = {
        {shown < listing->count,
         arena_print(&arena, "--limit 0 shows %s more call%s.", format_count(listing->count - shown).text,
                     plural(listing->count - shown))},
        {dropped != NULL,
         arena_print(&arena, "A wider terminal, or a pipe, also gets: %s.", dropped ? dropped : "")},
        {listing->unlisted_ns <= last_ns, "No timed call longer than the last of these is missing."},
        {listing->unlisted_ns > last_ns,
         arena_print(&arena,
                     "The list is complete down to %s. Below that, it has only each path's longest calls.",
                     format_duration((double)listing->unlisted_ns).text)},
        {listing->untimed_calls > 0,
         arena_print(&arena,
                     "%s call%s only counted. A slow one is listed if the sampler found it; "
                     "IFLAME_TIMING=all times all but those that are folded into a recursion, or are of "
                     "brief functions.",
                     format_count(listing->untimed_calls).text,
                     listing->untimed_calls == 1 ? " was" : "s were")},
        {listing->flags & EVENT_ESTIMATED,
         "estimated: the call was not timed, and lasted at least as long as the sampler saw it."},
        {listing->flags & EVENT_OPEN, "open: the call had not ended when the trace was written."},
        {true, "The start is since the process began. The ordinal counts the thread's calls on that path and "
               "with those labels, from 1. "
               "Durations include the cost of the hooks within the call."},
    };
    fputc('\n', out);
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i].applies)
            print_wrapped(out, listing->options->columns, NOTE_INDENT, "%s", notes[i].text);
    arena_deinit(&arena);
}

static void print_listing(FILE *out, struct listing *listing)
{
    size_t limit = listing->options->row_limit;
    size_t shown = limit && limit < listing->count ? limit : listing->count;
    qsort(listing->rows, listing->count, sizeof(*listing->rows), compare_rows);
    const struct run *run = listing->view->profile->runs;
    if (run->shown_arguments && run->command)
        print_wrapped(out, listing->options->columns, NOTE_INDENT, "%s", run->command);
    struct grid grid;
    grid_init(&grid, columns, COLUMN_COUNT);
    for (size_t i = 0; i < shown; i++) {
        add_row(&grid, listing->view, &listing->rows[i]);
        listing->flags |= listing->rows[i].call->flags;
    }
    print_notes(out, listing, shown, grid_print(&grid, out, listing->options->columns));
    grid_deinit(&grid);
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
    bool *is_subject = NULL;
    if (options->function && !(is_subject = find_subject(view, "--slowest", options->function, error)))
        return false;
    struct listing listing = {view, options, .is_subject = is_subject};
    for (const struct run *run = view->profile->runs; run; run = run->next)
        for (const struct thread *thread = run->threads; thread; thread = thread->next)
            if (thread->timeline)
                gather_thread(&listing, run, thread);
    if (listing.count > 0)
        print_listing(out, &listing);
    free(listing.rows);
    free(is_subject);
    return listing.count > 0 || refuse(view->profile->runs, error);
}
