#include "post/write/page.h"

#include "post/support/numbers.h"
#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { STACKS_MAX = 4, STACK_FRAMES_MAX = 12, NOTE_INDENT = 2 };

static void print_subject(struct page *page)
{
    const struct profile *profile = page->view->profile;
    const struct run *run = profile->runs;
    if (!run)
        return;
    struct arena *arena = &page->grid.arena;
    const char *subject = text_escape(arena, run->command ? run->command : run->input, "");
    if (profile->run_count > 1)
        subject = arena_print(arena, "%s and %zu more run%s", subject, profile->run_count - 1,
                              plural(profile->run_count - 1));
    fprintf(page->out, "%s\n", page->columns > 3 ? text_shorten(arena, subject, page->columns) : subject);
}

static void print_caption(struct page *page)
{
    const struct view *view = page->view;
    const struct summary *summary = &view->summary;
    const struct place *all = &view->places[ROOT_NODE];
    struct arena *arena = &page->grid.arena;
    print_subject(page);

    const char *facts = arena_print(arena, "%s thread%s", format_count(summary->thread_count).text,
                                    plural(summary->thread_count));
    if (view_knows(view, METRIC_CALLS))
        facts = arena_print(arena, "%s call%s, %s", format_count(summary->calls).text, plural(summary->calls),
                            facts);
    if (summary->duration_ns)
        facts =
            arena_print(arena, "%s, ran for %s", facts, format_duration((double)summary->duration_ns).text);
    if (summary->knows_overhead && view_knows(view, METRIC_SELF_NS))
        facts = arena_print(arena, "%s, overhead ~%s (%s)", facts,
                            format_duration((double)summary->overhead_ns).text,
                            view->settings.raw_times ? "left in" : "taken out");
    print_wrapped(page->out, page->columns, NOTE_INDENT, "%s", facts);

    const char *whole =
        view->settings.weight->metric == METRIC_CALLS
            ? arena_print(arena, "%s call%s", format_count(all->total_weight).text, plural(all->total_weight))
            : arena_print(arena, "%s%s%s", all->estimated ? "~" : "",
                          format_duration((double)all->total_weight).text,
                          summary->thread_count > 1 ? ", summed over threads" : "");
    const char *selection = view->settings.selection;
    print_wrapped(page->out, page->columns, NOTE_INDENT, "100%% is %s%s%s", whole, selection ? ", with " : "",
                  selection ? selection : "");
    fputc('\n', page->out);
}

void page_begin(struct page *page, FILE *out, const struct view *view, const struct write_options *options,
                const struct grid_column *columns, size_t column_count)
{
    *page = (struct page){.out = out, .view = view, .columns = options->columns};
    grid_init(&page->grid, columns, column_count);
    print_caption(page);
}

static void add_unknown(struct page *page, enum metric metric)
{
    grid_add(&page->grid, "%s", view_knows(page->view, metric) ? "-" : "");
}

void page_add_calls(struct page *page, struct value calls)
{
    if (calls.type == VALUE_UNKNOWN)
        add_unknown(page, METRIC_CALLS);
    else
        grid_add(&page->grid, "%s", format_count(calls.integer).text);
}

void page_add_time(struct page *page, struct value ns)
{
    page->shows_estimate |= ns.estimated;
    page->shows_partly_timed |= ns.too_low;
    if (ns.type == VALUE_UNKNOWN)
        add_unknown(page, METRIC_SELF_NS);
    else
        grid_add(&page->grid, "%s%s%s", ns.too_low ? ">" : "", ns.estimated ? "~" : "",
                 format_duration(ns.type == VALUE_REAL ? ns.real : (double)ns.integer).text);
}

void page_add_source(struct page *page, const struct frame *frame)
{
    const char *file = frame->file && page->columns ? base_name(frame->file) : frame->file;
    if (file && frame->line)
        grid_add(&page->grid, "%s:%u", file, frame->line);
    else if (file || frame->module)
        grid_add(&page->grid, "%s", file ? file : frame->module);
    else
        grid_skip(&page->grid, 1);
}

void page_add_notes(struct page *page, const struct measures *measures, bool recursive)
{
    static const struct {
        enum metric metric;
        const char *word;
    } counted[] = {{METRIC_JUMPS, "jumped"}, {METRIC_OPEN, "open"}, {METRIC_FOLDED, "folded"}};

    struct arena *arena = &page->grid.arena;
    const char *notes = NULL;
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        uint64_t count = measures->values[counted[i].metric];
        if (count)
            notes = arena_join(arena, notes, ", ",
                               arena_print(arena, "%s %s", format_count(count).text, counted[i].word));
    }
    if (recursive && !measures->values[METRIC_FOLDED])
        notes = arena_join(arena, notes, ", ", "recursive");
    page->shows_recursion |= recursive;
    grid_add(&page->grid, "%s", notes ? notes : "");
}

/* A run of one function takes the room of one frame. */
static uint32_t first_shown(const struct thread *thread, uint32_t max_frames)
{
    uint32_t first = thread->stack_depth;
    for (uint32_t shown = 0; first > 0 && shown < max_frames; first--)
        shown += first == 1 || thread->stack[first - 1] != thread->stack[first - 2];
    return first;
}

void print_stack(FILE *out, size_t columns, const char *prefix, const struct view *view,
                 const struct thread *thread, uint32_t max_frames)
{
    struct text_buffer path;
    text_buffer_open(&path);
    uint32_t first = first_shown(thread, max_frames);
    fputs(first ? "... > " : "", path.stream);
    for (uint32_t i = first; i < thread->stack_depth; i++) {
        fprintf(path.stream, "%s%s", i > first ? " > " : "", view->names[thread->stack[i]]);
        /* The stack has no entries for folded calls, so the length of a run would mislead. */
        uint32_t run_start = i;
        while (i + 1 < thread->stack_depth && thread->stack[i + 1] == thread->stack[i])
            i++;
        fputs(i > run_start ? " (recursive)" : "", path.stream);
    }
    char *text = text_buffer_close(&path);
    print_wrapped(out, columns, strspn(prefix, " ") + NOTE_INDENT, "%s%s", prefix, text);
    free(text);
}

/* After a crash or a hang, where the threads were is the first thing to know. */
static void print_stacks(struct page *page, const struct run *run)
{
    bool is_running = run->ending == RUN_STILL_RUNNING;
    print_wrapped(page->out, page->columns, NOTE_INDENT, "Process %u %s.", run->pid,
                  run_ending_infos[run->ending].phrase);
    size_t count = 0;
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        if (!thread->selected || !thread->stack_depth || ++count > STACKS_MAX)
            continue;
        char *label = thread_label(thread);
        print_stack(page->out, page->columns,
                    arena_print(&page->grid.arena, "  %s %s in ", label, is_running ? "is" : "was"),
                    page->view, thread, STACK_FRAMES_MAX);
        free(label);
    }
    if (count > STACKS_MAX)
        print_wrapped(page->out, page->columns, NOTE_INDENT, "  --info shows all %zu threads.", count);
}

static void print_unfinished_runs(struct page *page)
{
    size_t count = 0;
    for (const struct run *run = page->view->profile->runs; run; run = run->next)
        if ((run->ending == RUN_DIED || run->ending == RUN_STILL_RUNNING) && ++count == 1)
            print_stacks(page, run);
    if (count > 1)
        print_wrapped(page->out, page->columns, NOTE_INDENT,
                      "%zu processes had not exited in all; see --info.", count);
}

static bool times_some_calls_only(const struct profile *profile)
{
    for (const struct run *run = profile->runs; run; run = run->next)
        if (run->timing == RUN_TIMING_AUTO)
            return true;
    return false;
}

static void print_notes(struct page *page)
{
    const struct view *view = page->view;
    const struct {
        uint64_t calls;
        const char *word;
        const char *meaning;
    } counted[] = {
        {view_sum(view, METRIC_JUMPS), "jumped", "left by longjmp, an exception or the end of a thread"},
        {view_sum(view, METRIC_OPEN), "open", "not ended when the trace was written, and timed up to then"},
        {view_sum(view, METRIC_FOLDED), "folded", "made by recursion, and counted on an outer call's path"},
        {view->summary.truncated_calls, "truncated",
         "counted by function only, with the time under [truncated]"},
        {view->summary.lost_calls, "lost", "not recorded at all"},
    };
    for (size_t i = 0; i < COUNT_OF(counted); i++)
        if (counted[i].calls)
            print_wrapped(page->out, page->columns, NOTE_INDENT, "%s: %s call%s %s.", counted[i].word,
                          format_count(counted[i].calls).text, plural(counted[i].calls), counted[i].meaning);

    const struct {
        bool applies;
        const char *text;
    } remarks[] = {
        {page->shows_estimate,
         "~ marks a time estimated from some of the calls, or from a coarse histogram. Counts are exact."},
        {page->shows_estimate && times_some_calls_only(view->profile),
         "A rare slow call that was not timed is in a caller's self time; "
         "IFLAME_TIMING=all times every call."},
        {page->shows_recursion && view_knows(view, METRIC_SELF_NS),
         "A recursive function's total counts only its outermost calls."},
        {page->shows_partly_timed, "> marks a time that leaves out calls which were only counted."},
    };
    for (size_t i = 0; i < COUNT_OF(remarks); i++)
        if (remarks[i].applies)
            print_wrapped(page->out, page->columns, NOTE_INDENT, "%s", remarks[i].text);
}

void page_end(struct page *page, const char *remark)
{
    const char *dropped = grid_print(&page->grid, page->out, page->columns);

    /* The notes are gathered first, since a blank line goes before them only if there are any. */
    FILE *out = page->out;
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    page->out = buffer.stream;
    if (remark)
        print_wrapped(page->out, page->columns, NOTE_INDENT, "%s", remark);
    if (dropped)
        print_wrapped(page->out, page->columns, NOTE_INDENT, "A wider terminal, or a pipe, also gets: %s.",
                      dropped);
    print_notes(page);
    print_unfinished_runs(page);

    char *notes = text_buffer_close(&buffer);
    if (*notes)
        fprintf(out, "\n%s", notes);
    free(notes);
    grid_deinit(&page->grid);
}
