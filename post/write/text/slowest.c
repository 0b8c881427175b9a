/* --slowest: the longest single calls, of all functions or of one, and where the time of each went. */
#include "post/support/text.h"
#include "post/view/slow_calls.h"
#include "post/view/subject.h"
#include "post/write/text/breakdown.h"
#include "post/write/text/listing.h"
#include "post/write/text/stacks.h"

#include <stdlib.h>

enum { BREAKDOWN_INDENT = 10, NARROW_INDENT = 4, NARROW_WIDTH = 70 };

struct slow_row {
    const struct slow_call *call;
    const struct thread *thread;
    uint64_t ns; /* the figure that it is ranked by */
    size_t rank; /* in the order of the inputs, which settles ties */
};

struct slow_calls {
    enum figure figure;
    const bool *is_subject, *chosen_frames; /* each has a flag for each frame, or is NULL for all frames */
    bool omits;                             /* whether calls that are long without being slow get no row */

    struct slow_row *rows;
    size_t count, capacity;
    size_t wanted_calls, explained_calls; /* with those that have no row */
    size_t omitted[OMISSION_COUNT];
    bool has_only_omissions; /* so that they have rows after all */
    uint64_t unranked_ns;    /* the greatest figure of a timed call that is neither a row nor omitted */
    uint64_t untimed_calls;
};

static void gather_thread(struct slow_calls *calls, const struct thread *thread)
{
    const struct timeline *timeline = thread->timeline;
    SCOPED_FREE bool *is_wanted = allocate(timeline->path_count, sizeof(*is_wanted));
    SCOPED_FREE uint64_t *unranked_ns = find_unranked_ns(timeline, calls->figure);
    for (uint32_t i = 1; i < timeline->path_count; i++) {
        const struct timeline_path *path = &timeline->paths[i];
        is_wanted[i] = (!calls->is_subject || calls->is_subject[path->frame]) &&
                       (!calls->chosen_frames || calls->chosen_frames[path->frame]) &&
                       thread_part_is_selected(thread, path->labels);
        if (is_wanted[i]) {
            calls->unranked_ns = greatest_number(calls->unranked_ns, unranked_ns[i]);
            saturating_add_to(&calls->untimed_calls, path->untimed_calls);
        }
    }
    SCOPED_FREE uint8_t *omissions = calls->omits ? find_omissions(timeline, calls->figure, is_wanted) : NULL;
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        const struct slow_call *call = &timeline->slowest[i];
        uint64_t ns = slow_call_ns(call, calls->figure);
        calls->wanted_calls += is_wanted[call->path];
        calls->explained_calls += is_wanted[call->path] && call->breakdown;
        if (!is_wanted[call->path] || (ns == 0 && calls->figure != FIGURE_WHOLE))
            continue;
        if (omissions && omissions[i])
            calls->omitted[omissions[i]]++;
        else
            APPEND_TO(calls->rows, calls->count, calls->capacity,
                      (struct slow_row){call, thread, ns, calls->count});
    }
}

/* `request` has the first four fields. The caller frees the rows. */
static struct slow_calls gather(const struct view *view, struct slow_calls request)
{
    FOR_EACH_THREAD (run, thread, view->profile->runs)
        if (thread->timeline)
            gather_thread(&request, thread);
    return request;
}

static int compare_rows(const void *left, const void *right)
{
    const struct slow_row *a = left;
    const struct slow_row *b = right;
    int order = compare_numbers(b->ns, a->ns);
    return order ? order : compare_numbers(a->rank, b->rank);
}

static void add_row(struct grid *grid, const struct view *view, const struct slow_row *row,
                    enum figure figure)
{
    const struct slow_call *call = row->call;
    const struct timeline_path *path = &row->thread->timeline->paths[call->path];
    SCOPED_FREE char *thread = thread_label(row->thread);
    SCOPED_FREE char *stack = spell_timeline_path(view, row->thread->timeline, call->path);
    if (figure != FIGURE_WHOLE)
        grid_add(grid, "%s%s", inexact_signs(call->flags, call->breakdown->is_split_estimated),
                 format_duration((double)row->ns).text);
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

/* On a terminal, lines are broken after a comma, so that each name stays with its time. */
static void print_breakdown(struct listing *listing, const struct slow_call *call, enum figure figure)
{
    struct arena *arena = &listing->grid.arena;
    const char *text = describe_breakdown(arena, listing->view, call->breakdown, figure, listing->width);
    int indent = !listing->width || listing->width > NARROW_WIDTH ? BREAKDOWN_INDENT : NARROW_INDENT;
    for (size_t column = 0; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, ",;");
        while (text[length] && text[++length] != ' ')
            length += strcspn(text + length, ",;");
        const char *item = arena_print(arena, "%.*s", (int)length, text);
        if (column && listing->width && column + 1 + text_width(item) > listing->width) {
            fputc('\n', listing->out);
            column = 0;
        }
        size_t gap = column ? 1 : (size_t)indent;
        if (listing->width)
            item = text_shorten(arena, item, greatest_number(listing->width, gap + 3) - gap);
        fprintf(listing->out, "%*s%s", (int)gap, "", item);
        column += gap + text_width(item);
        text += length;
    }
    fputc('\n', listing->out);
}

/* A grid has one line for each row, so the breakdowns are put between the lines that it has printed. */
static void print_rows(struct listing *listing, const struct slow_calls *calls, size_t shown,
                       const char *remark)
{
    FILE *out = listing->out;
    struct text_buffer lines;
    text_buffer_open(&lines);
    listing->out = lines.stream;
    listing_print_rows(listing, remark);
    listing->out = out;
    SCOPED_FREE char *text = text_buffer_close(&lines);
    const char *line = text;
    for (size_t row = 0; row <= shown && *line; row++, line = strchr(line, '\n') + 1) {
        fprintf(out, "%.*s\n", (int)strcspn(line, "\n"), line);
        if (row > 0 && calls->rows[row - 1].call->breakdown)
            print_breakdown(listing, calls->rows[row - 1].call, calls->figure);
    }
    fputs(line, out);
}

static const char *describe_omissions(struct arena *arena, const size_t *omitted)
{
    size_t idle = omitted[CALL_IDLE], count = idle + omitted[CALL_ENCLOSING] + omitted[CALL_REPEATING];
    if (!count)
        return NULL;
    return arena_print(arena, "Left out: %s call%s that only %s%s%s; '--focus .' lists them.",
                       format_count(count).text, plural(count), count > idle ? "wrapped other calls" : "",
                       idle && count > idle ? " or " : "", idle ? "waited for work" : "");
}

/* Says which calls could be slow and yet have no row. */
static const char *describe_completeness(struct listing *listing, const struct slow_calls *calls,
                                         size_t shown)
{
    struct arena *arena = &listing->grid.arena;
    if (calls->unranked_ns > calls->rows[shown - 1].ns)
        return arena_print(arena, "The list is complete down to %s",
                           format_duration((double)calls->unranked_ns).text);
    if (calls->figure == FIGURE_WHOLE)
        return "No timed call longer than the last of these is missing";
    return arena_print(arena, "No timed call that was %s for longer than the last of these is missing",
                       figure_names[calls->figure]);
}

static void print_notes(struct listing *listing, const struct slow_calls *calls, size_t shown)
{
    unsigned flags = 0;
    size_t explained = 0;
    for (size_t i = 0; i < shown; i++) {
        flags |= calls->rows[i].call->flags;
        explained += calls->rows[i].call->breakdown != NULL;
    }
    const char *omissions =
        calls->has_only_omissions
            ? "There is no call to list but these, which enclose their threads' work or wait for work."
            : describe_omissions(&listing->grid.arena, calls->omitted);
    const char *completeness = describe_completeness(listing, calls, shown);
    if (calls->untimed_calls)
        completeness = arena_print(&listing->grid.arena, "%s; %s call%s only counted%s", completeness,
                                   format_count(calls->untimed_calls).text,
                                   calls->untimed_calls == 1 ? " was" : "s were",
                                   view_is_range(listing->view) ? " in the whole run" : "");
    if (omissions)
        listing_print(listing, "%s", omissions);
    listing_print(listing, "%s.", completeness);
    const struct legend_item legend[] = {
        {explained > 0, "under a call: where its time went"},
        {explained < shown, "where time went is known only for sampled calls of 50 us or more"},
        {explained > 0, "~ estimated"},
        {flags & EVENT_ESTIMATED, "estimated: not timed, but seen by the sampler"},
        {flags & EVENT_OPEN, "open: had not returned"},
        {calls->untimed_calls, "IFLAME_TIMING=all times more calls"},
        {true, "durations include the profiler's cost"},
    };
    listing_print_legend(listing, legend, COUNT_OF(legend));
}

static void print_calls(struct listing *listing, struct slow_calls *calls, size_t row_limit)
{
    const struct column columns[] = {
        {calls->figure == FIGURE_WHOLE ? NULL : figure_names[calls->figure], COLUMN_NUMBER, 0},
        {"duration", COLUMN_NUMBER, 0},
        {"function", COLUMN_TEXT, 0},
        {"started at", COLUMN_NUMBER, 1},
        {"call no.", COLUMN_NUMBER, 2},
        {"of", COLUMN_NUMBER, 7},
        {"process", COLUMN_NUMBER, 6},
        {"thread", COLUMN_TEXT, 4},
        {"labels", FIELD_LABELS, 5},
        {"notes", COLUMN_TEXT, 0},
        {"path", COLUMN_TEXT, 3},
    };
    qsort(calls->rows, calls->count, sizeof(*calls->rows), compare_rows);
    listing_begin(listing, columns, COUNT_OF(columns));
    const struct run *run = listing->view->profile->runs;
    if (run->shown_arguments && run->command)
        listing_print(listing, "%s", run->command);
    size_t shown = within_limit(calls->count, row_limit), left_out = calls->count - shown;
    for (size_t i = 0; i < shown; i++)
        add_row(&listing->grid, listing->view, &calls->rows[i], calls->figure);
    print_rows(listing, calls, shown, describe_left_out(&listing->grid.arena, "call", left_out, 0));
    print_notes(listing, calls, shown);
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
    const struct weight *weight = view->settings.weight;
    bool has_figure = figure_of_weight(weight) < FIGURE_COUNT;
    struct slow_calls request = {has_figure ? figure_of_weight(weight) : FIGURE_WHOLE, is_subject,
                                 options->chosen_frames, .omits = !is_subject && !options->is_focused};
    struct slow_calls calls = gather(view, request);
    request.omits = false;
    request.has_only_omissions = true;
    if (calls.count == 0)
        calls = gather(view, request);
    SCOPED_FREE struct slow_row *rows = calls.rows;
    const struct run *run = view->profile->runs;
    if (calls.wanted_calls == 0)
        return refuse(run, error);
    if (!has_figure)
        return fail(error, "Choose from: time, cpu, blocked, preempted.",
                    "%s: --slowest cannot rank single calls by --weight %s", run->input, weight->name);
    if (!rows && calls.explained_calls == 0)
        return fail(error,
                    "That is kept for calls of 50 us or more, as far as IFLAME_MAX_SIZE has room. Older "
                    "traces lack it. Use --weight time.",
                    "%s: the %s of these calls is unknown", run->input, weight->meaning);
    if (rows)
        print_calls(&(struct listing){out, view, .width = options->columns}, &calls, options->row_limit);
    else
        fprintf(out, "No timed call was %s for longer than %s.\n", figure_names[calls.figure],
                format_duration((double)calls.unranked_ns).text);
    return true;
}
