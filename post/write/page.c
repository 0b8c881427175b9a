#include "post/write/page.h"

#include "post/support/numbers.h"
#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { STACKS_MAX = 4, STACK_OUTER_FRAMES = 4, STACK_INNER_FRAMES = 12, NOTE_INDENT = 2 };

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
        facts = arena_print(arena, "%s call%s in %s", format_count(summary->calls).text,
                            plural(summary->calls), facts);
    if (summary->duration_ns)
        facts =
            arena_print(arena, "%s; ran for %s", facts, format_duration((double)summary->duration_ns).text);
    if (summary->knows_overhead && all->timed)
        facts = arena_print(arena, "%s; profiler's cost ~%s, %s", facts,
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
    if (ns.type == VALUE_UNKNOWN)
        add_unknown(page, METRIC_SELF_NS);
    else
        grid_add(&page->grid, "%s%s", ns.estimated ? "~" : "",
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
    if (measures->marks & MARK_PARTLY_TIMED)
        notes = arena_join(arena, notes, ", ", "partly timed");
    page->shows_recursion |= recursive;
    page->shows_partly_timed |= (measures->marks & MARK_PARTLY_TIMED) != 0;
    grid_add(&page->grid, "%s", notes ? notes : "");
}

void print_stack(FILE *out, size_t columns, const char *prefix, const struct view *view,
                 const struct thread *thread)
{
    struct arena arena = {0};
    const char *path = NULL;
    for (uint32_t i = 0; i < thread->stack_depth; i++) {
        uint32_t left = thread->stack_depth - i;
        if (i == STACK_OUTER_FRAMES && left > STACK_INNER_FRAMES + 1) {
            path =
                arena_join(&arena, path, " > ", arena_print(&arena, "(%u more)", left - STACK_INNER_FRAMES));
            i = thread->stack_depth - STACK_INNER_FRAMES;
        }
        path = arena_join(&arena, path, " > ", view->names[thread->stack[i]]);
    }
    print_wrapped(out, columns, strspn(prefix, " ") + NOTE_INDENT, "%s%s", prefix,
                  path ? path : "no recorded call");
    arena_deinit(&arena);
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
                    page->view, thread);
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
        {page->shows_estimate, "~ marks a time estimated from some of the calls. Counts are exact."},
        {page->shows_recursion && view_knows(view, METRIC_SELF_NS),
         "A recursive function's total counts only its outermost calls."},
        {page->shows_partly_timed, "partly timed: some calls have no time, so the times are too low."},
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
    char *notes = NULL;
    size_t size = 0;
    page->out = open_memstream(&notes, &size);
    if (!page->out)
        out_of_memory();
    if (remark)
        print_wrapped(page->out, page->columns, NOTE_INDENT, "%s", remark);
    if (dropped)
        print_wrapped(page->out, page->columns, NOTE_INDENT, "A wider terminal, or a pipe, also gets: %s.",
                      dropped);
    print_notes(page);
    print_unfinished_runs(page);
    if (fclose(page->out) != 0)
        out_of_memory();

    if (size)
        fprintf(out, "\n%s", notes);
    free(notes);
    grid_deinit(&page->grid);
}
