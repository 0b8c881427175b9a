#include "post/write/text/page.h"

#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/heap_facts.h"
#include "post/write/phrases.h"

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
    size_t others = (size_t)count_merged_runs(run) - 1;
    if (others)
        subject = arena_print(arena, "%s and %zu more run%s", subject, others, plural(others));
    fprintf(page->out, "%s\n", page->columns > 3 ? text_shorten(arena, subject, page->columns) : subject);
}

static void print_caption(struct page *page)
{
    const struct view *view = page->view;
    const struct summary *summary = &view->summary;
    struct arena *arena = &page->grid.arena;
    print_subject(page);

    const char *facts = NULL;
    if (view_knows(view, METRIC_CALLS))
        facts = describe_weight(arena, &weights[WEIGHT_CALLS], summary->calls);
    if (view_sum(view, METRIC_SAMPLES) && !view->settings.selection)
        facts = arena_join(arena, facts, ", ",
                           describe_weight(arena, &weights[WEIGHT_SAMPLES], view_sum(view, METRIC_SAMPLES)));
    if (summary->thread_count || !summary->is_imported)
        facts = arena_join(arena, facts, ", ",
                           arena_print(arena, "%s thread%s", format_count(summary->thread_count).text,
                                       plural(summary->thread_count)));
    if (summary->duration_ns)
        facts = arena_join(arena, facts, ", ",
                           arena_print(arena, "ran for %s%s", summary->end_unknown ? ">" : "",
                                       format_duration((double)summary->duration_ns).text));
    if (summary->paused_ns && facts)
        facts = arena_print(arena, "%s (%s paused)", facts, format_duration((double)summary->paused_ns).text);
    if (facts && summary->knows_overhead && view_knows(view, METRIC_SELF_NS))
        facts = arena_print(arena, "%s, overhead ~%s (%s)", facts,
                            format_duration((double)summary->overhead_ns).text,
                            view->settings.raw_times ? "left in" : "taken out");
    if (facts)
        print_wrapped(page->out, page->columns, NOTE_INDENT, "%s", facts);

    for (const struct heap *heap = view->heaps; heap; heap = heap->next)
        if (heap->is_on_paths)
            print_wrapped(page->out, page->columns, NOTE_INDENT, "%s",
                          describe_heap(arena, heap, view->profile->runs));

    const struct times_source *times = &view->profile->times;
    if (times->runs)
        print_wrapped(page->out, page->columns, NOTE_INDENT, "Times from %s%s: %s", times->runs->input,
                      times->run_count > 1 ? arena_print(arena, " and %zu more", times->run_count - 1) : "",
                      describe_join(arena, times));

    const char *whole = describe_whole(arena, view);
    const char *selection = view->settings.selection;
    print_wrapped(page->out, page->columns, NOTE_INDENT, "100%% is %s%s%s", whole, selection ? ", with " : "",
                  selection ? selection : "");
    fputc('\n', page->out);
}

/* The column that shares are of stays on the narrowest terminal. */
static const struct grid_column *keep_weight_column(struct page *page, const struct grid_column *columns,
                                                    size_t count)
{
    const struct weight *weight = page->view->settings.weight;
    for (size_t i = 0; i < count; i++) {
        page->layout[i] = columns[i];
        if (strcmp(columns[i].heading, weight->name) == 0)
            page->layout[i].drop_rank = 0;
        /* One that is never dropped is a mean over something other than calls. */
        if (strcmp(columns[i].heading, "mean") == 0 && columns[i].drop_rank && weight_replaces_time(weight))
            page->layout[i].heading = "per call";
    }
    return page->layout;
}

void page_begin(struct page *page, FILE *out, const struct view *view, const struct write_options *options,
                const struct grid_column *columns, size_t column_count)
{
    *page = (struct page){.out = out, .view = view, .columns = options->columns, .sorted_by = FIELD_COUNT};
    page->has_durations = !view->summary.is_imported;
    for (uint32_t i = 0; i < view->node_count && !page->has_durations; i++)
        page->has_durations = view->nodes[i].measures.durations;
    grid_init(&page->grid, keep_weight_column(page, columns, column_count), column_count);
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
        grid_add(&page->grid, "%s%s%s", ns.too_low || ns.open_ended ? ">" : "", ns.estimated ? "~" : "",
                 format_duration(ns.type == VALUE_REAL ? ns.real : (double)ns.integer).text);
}

static void add_in_weight(struct page *page, struct value value, const struct weight *weight)
{
    if (weight->unit == UNIT_NANOSECONDS)
        page_add_time(page, value);
    else if (value.type == VALUE_UNKNOWN)
        add_unknown(page, weight->metric);
    else
        grid_add(&page->grid, "%s",
                 format_weight(weight, value.type == VALUE_REAL ? value.real : (double)value.integer).text);
}

void page_add_cost(struct page *page, const struct function *function, enum field_index field)
{
    const struct weight *weight = page->view->settings.weight;
    if (field == FIELD_MEAN && !view_knows(page->view, METRIC_CALLS)) {
        grid_skip(&page->grid, 1);
        return;
    }
    field = field_in_weight(field, weight);
    page->shows_per_call |= field == FIELD_WEIGHT_PER_CALL;
    add_in_weight(page, field_value(function, field),
                  weight_replaces_time(weight) ? weight : &weights[WEIGHT_TIME]);
}

void page_add_durations(struct page *page, const struct function *function)
{
    bool shown = page->has_durations && view_knows(page->view, METRIC_CALLS);
    for (enum field_index field = FIELD_P50; field <= FIELD_MAX; field++) {
        if (shown && (!weight_replaces_time(page->view->settings.weight) || page->sorted_by == field))
            page_add_time(page, field_value(function, field));
        else
            grid_skip(&page->grid, 1);
    }
}

void page_add_share(struct page *page, struct share share)
{
    const struct number fraction = format_fraction(share.value);
    /* "<0.1%" and the like have a sign already. */
    grid_add(&page->grid, "%.*s%s", strchr("<>", *fraction.text) == NULL, &share.sign,
             share.known ? fraction.text : "-");
    if (share.has_interval)
        grid_add(&page->grid, "%s%s", share.uncertain ? "?" : "",
                 format_interval(thousandths(share.low), thousandths(share.high)).text);
    else
        grid_skip(&page->grid, 1);
    page->shows_interval |= share.has_interval;
    page->shows_uncertain |= share.uncertain;
    if (share.longer > page->longer)
        page->longer = share.longer;
}

static const struct part {
    int weight;
    enum field_index self;
    enum field_index total;
} parts[PART_COUNT] = {
    {WEIGHT_CPU, FIELD_SELF_CPU, FIELD_TOTAL_CPU},
    {WEIGHT_BLOCKED, FIELD_SELF_BLOCKED, FIELD_TOTAL_BLOCKED},
    {WEIGHT_PREEMPTED, FIELD_SELF_PREEMPTED, FIELD_TOTAL_PREEMPTED},
    {WEIGHT_SAMPLES, FIELD_SELF_SAMPLES, FIELD_TOTAL_SAMPLES},
    {WEIGHT_ALLOC_BYTES, FIELD_SELF_ALLOC_BYTES, FIELD_TOTAL_ALLOC_BYTES},
    {WEIGHT_ALLOC_COUNT, FIELD_SELF_ALLOC_COUNT, FIELD_TOTAL_ALLOC_COUNT},
    {WEIGHT_LEAKED_BYTES, FIELD_SELF_LEAKED_BYTES, FIELD_TOTAL_LEAKED_BYTES},
    {WEIGHT_PEAK_BYTES, FIELD_SELF_PEAK_BYTES, FIELD_TOTAL_PEAK_BYTES},
};

static bool shows_part(const struct page *page, const struct part *part)
{
    const struct view *view = page->view;
    const struct weight *weight = view->settings.weight;
    enum metric metric = weights[part->weight].metric;
    if (!view_knows(view, metric))
        return false;
    if (metric == weight->metric)
        return !weight_replaces_time(weight);
    if (page->sorted_by == part->self)
        return true;
    if (weight_replaces_time(weight))
        return weight_is_of_heap(weight) && (metric == METRIC_ALLOC_BYTES || metric == METRIC_ALLOC_COUNT);
    if (metric == METRIC_CPU_NS)
        return view_shows_wait(view, METRIC_BLOCKED_NS) || view_shows_wait(view, METRIC_PREEMPTED_NS);
    return metric < METRIC_SAMPLES && view_shows_wait(view, metric);
}

void page_add_parts(struct page *page, const struct function *function, bool with_callees)
{
    for (const struct part *part = parts; part < parts + PART_COUNT; part++) {
        struct value value = field_value(function, with_callees ? part->total : part->self);
        if (!shows_part(page, part))
            grid_skip(&page->grid, 1);
        else if (value.type == VALUE_INTEGER && value.integer == 0 && !value.too_low && !value.open_ended)
            grid_add(&page->grid, "0");
        else
            add_in_weight(page, value, &weights[part->weight]);
    }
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

/* Where nothing was counted, a note on every row would say nothing. */
static const char *note_on_hooks(struct page *page, const struct function *function)
{
    page->shows_untimed |= view_knows(page->view, METRIC_SELF_NS) && frame_is_function(function->frame) &&
                           !measures_know(&function->measures, METRIC_SELF_NS);
    if (function->frame->kind == FRAME_ZONE)
        return "zone";
    if (!view_knows(page->view, METRIC_CALLS) || !frame_is_function(function->frame) ||
        !(function->measures.marks & MARK_UNINSTRUMENTED))
        return NULL;
    bool counted = measures_know(&function->measures, METRIC_CALLS);
    page->shows_uninstrumented |= !counted;
    page->shows_partly_counted |= counted;
    return counted ? "partly counted" : "uninstrumented";
}

void page_add_notes(struct page *page, const struct function *function)
{
    const struct measures *measures = &function->measures;
    bool recursive = function->recursive;
    static const struct {
        enum metric metric;
        const char *word;
    } counted[] = {{METRIC_JUMPS, "jumped"},
                   {METRIC_OPEN, "open"},
                   {METRIC_UNDECIDED, "undecided"},
                   {METRIC_FOLDED, "folded"}};

    struct arena *arena = &page->grid.arena;
    const char *notes = note_on_hooks(page, function);
    page->shows_outside |= function->frame->kind == FRAME_UNPLACED &&
                           measures_know(measures, METRIC_ALLOC_COUNT) && !page->view->summary.is_imported;
    page->shows_lines |= function->frame->kind == FRAME_LINE;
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
        if (!thread_selected_sums(thread, NULL) || !thread->stack_depth || ++count > STACKS_MAX)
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
        if ((run_may_have_died(run) || run->ending == RUN_STILL_RUNNING) && ++count == 1)
            print_stacks(page, run);
    if (count > 1)
        print_wrapped(page->out, page->columns, NOTE_INDENT,
                      "%zu processes had not exited in all; see --info.", count);
}

static bool times_some_calls_only(const struct profile *profile)
{
    for (const struct run *run = profile_timed_runs(profile); run; run = run->next)
        if (run->timing == RUN_TIMING_AUTO && !sampler_name(&run->sampling))
            return true;
    return false;
}

static const char *explain_estimates(const struct view *view)
{
    if (!view_knows(view, METRIC_CALLS))
        return "~ marks a time estimated from samples.";
    if (view_knows(view, METRIC_SAMPLES))
        return "~ marks a time estimated from samples, some of the calls or a coarse histogram. Counts are "
               "exact.";
    return "~ marks a time estimated from some of the calls, or from a coarse histogram. Counts are exact.";
}

static const char *explain_uncertainty(struct page *page)
{
    const char *meaning = "? marks a share with too few samples.";
    struct arena *arena = &page->grid.arena;
    return page->longer
               ? arena_join(arena, meaning, " ", describe_longer_run(arena, page->view, page->longer))
               : meaning;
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
        {view_sum(view, METRIC_UNDECIDED), "undecided",
         "either open or left by a jump, which deep in a recursion look the same"},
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
        {view_is_open_ended(view, METRIC_SELF_NS) && view_knows(view, METRIC_SELF_NS),
         "> marks a lower bound: the run went on unseen for an unknown time, which may be most of it. That "
         "time belongs to the open calls, so other shares are upper bounds (<)."},
        {page->shows_estimate, explain_estimates(view)},
        {page->shows_interval,
         "95% is the interval that holds the true share 19 times in 20, given the samples."},
        {page->shows_uncertain, explain_uncertainty(page)},
        {page->shows_uninstrumented, "A function with no count is uninstrumented: only samples saw it."},
        {page->shows_partly_counted,
         "partly counted: some of its calls were not counted. The mean leaves those out."},
        {page->shows_lines && !view->summary.is_imported,
         "NAME:LINE is one source line. Its time is no longer in its function's self time."},
        {page->shows_estimate && times_some_calls_only(view->profile),
         "A rare slow call that was not timed is in a caller's self time; "
         "IFLAME_TIMING=all times those too."},
        {page->shows_untimed, "A function with a count and no time was too brief to be timed, or ran with "
                              "IFLAME_TIMING=off. A brief "
                              "function's time is in its caller's self time."},
        {page->shows_recursion &&
             (view_knows(view, METRIC_SELF_NS) || weight_replaces_time(view->settings.weight)),
         "A recursive function's total counts only its outermost calls."},
        {page->shows_outside,
         "[outside every call] is what was allocated while no instrumented call was open, as by "
         "libraries before main."},
        {page->shows_per_call, "per call is the total, with callees, divided by the calls."},
        {page->shows_partly_timed, "> marks a time that leaves out calls or runs for which it is unknown."},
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
