/* The lines below a listing: a legend for its signs and words, what its figures lack, and where the threads
 * of a process were if it did not exit. */
#include "post/support/text.h"
#include "post/write/phrases.h"
#include "post/write/text/listing.h"
#include "post/write/text/stacks.h"

enum { STACKS_MAX = 4, STACK_FRAMES_MAX = 12, STACK_INDENT = 4, LEGEND_LINES = 2, PIPED_LEGEND_WIDTH = 120 };

/* After a crash or a hang, where the threads were is the first thing to know. */
static void print_stacks(struct listing *listing, const struct run *run)
{
    bool is_running = run->ending == RUN_STILL_RUNNING;
    listing_print(listing, "Process %u %s.", run->pid, run_ending_infos[run->ending].phrase);
    size_t count = 0;
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        if (!thread_selected_sums(thread, NULL) || !thread->stack_depth || ++count > STACKS_MAX)
            continue;
        SCOPED_FREE char *label = thread_label(thread);
        SCOPED_FREE char *stack = spell_thread_stack(listing->view, thread, STACK_FRAMES_MAX);
        print_wrapped(listing->out, listing->width, STACK_INDENT + strspn(label, " "), "  %s %s in %s", label,
                      is_running ? "is" : "was", stack);
    }
    if (count > STACKS_MAX)
        listing_print(listing, "  --info shows all %zu threads.", count);
}

static void print_unfinished_runs(struct listing *listing)
{
    size_t count = 0;
    for (const struct run *run = listing->view->profile->runs; run; run = run->next)
        if ((run_may_have_died(run) || run->ending == RUN_STILL_RUNNING) && ++count == 1)
            print_stacks(listing, run);
    if (count > 1)
        listing_print(listing, "%zu processes had not exited in all; see --info.", count);
}

static bool times_some_calls_only(const struct profile *profile)
{
    for (const struct run *run = profile_timed_runs(profile); run; run = run->next)
        if (run->timing == RUN_TIMING_AUTO && !sampler_name(&run->sampling))
            return true;
    return false;
}

void listing_print_legend(struct listing *listing, const struct legend_item *items, size_t count)
{
    static const char separator[] = "; ";
    SCOPED(arena_deinit) struct arena arena = {0};
    size_t width = listing->width ? listing->width : PIPED_LEGEND_WIDTH;
    const char *lines[LEGEND_LINES] = {0};
    for (const struct legend_item *item = items; item < items + count; item++) {
        for (size_t i = 0; item->applies && i < LEGEND_LINES; i++) {
            const char *longer = arena_join(&arena, lines[i], separator, item->text);
            if (text_width(longer) <= width) {
                lines[i] = longer;
                break;
            }
        }
    }
    for (size_t i = 0; i < LEGEND_LINES && lines[i]; i++)
        listing_print(listing, "%s", lines[i]);
}

/* The mark is in the column of intervals, but the advice is also needed where that has no room. */
static const char *explain_uncertainty(struct listing *listing)
{
    const char *meaning =
        listing_has_column(listing, COLUMN_INTERVAL) ? "? too few samples" : "too few samples";
    return listing->shows.longer ? arena_print(&listing->grid.arena, "%s: run %s times as long", meaning,
                                               format_count(listing->shows.longer).text)
                                 : meaning;
}

/* Calls that did not return are worth telling of even where the column of notes has no room. */
static struct legend_item explain_note(struct listing *listing, enum metric metric, const char *word,
                                       const char *meaning)
{
    uint64_t calls = view_sum(listing->view, metric);
    return (struct legend_item){calls, arena_print(&listing->grid.arena, "%s: %s call%s %s", word,
                                                   format_count(calls).text, plural(calls), meaning)};
}

static void print_legend(struct listing *listing)
{
    const struct view *view = listing->view;
    bool has_notes = listing_has_column(listing, COLUMN_NOTES);
    bool has_intervals = listing_has_column(listing, COLUMN_INTERVAL);
    bool has_counts = view_knows(view, METRIC_CALLS);
    const struct legend_item items[] = {
        {listing->shows.estimate, has_counts ? "~ estimated (counts are exact)" : "~ estimated"},
        {listing->shows.lower_bound, "> at least"},
        {listing->shows.untimed, "- unknown, or too brief to be timed"},
        {listing->shows.unknown && !listing->shows.untimed, "- unknown"},
        {listing_has_column(listing, COLUMN_INSIDE_EACH), "inside: only the calls made during that call"},
        {view->settings.weight->metric == METRIC_CONTENTION_NS,
         "contention: how long others waited for its locks (see --locks)"},
        explain_note(listing, METRIC_JUMPS, "jumped", "left by longjmp, an exception or a thread's end"),
        explain_note(listing, METRIC_UNDECIDED, "undecided", "either open or left by a jump"),
        {has_intervals, "95%: confidence interval of the share"},
        {listing->shows.longer || (listing->shows.uncertain && has_intervals), explain_uncertainty(listing)},
        {listing->shows.any_line, "(any line): the call site is unknown"},
        {listing->shows.outside, "[outside every call]: allocated before main, or in uncounted threads"},
        {has_notes && listing->shows.open, "open: had not returned"},
        {has_notes && listing->shows.folded, "folded: recursive, and counted on an outer call"},
        {has_notes && listing->shows.partly_counted, "partly counted: the count lacks some calls"},
        {has_notes && listing->shows.uninstrumented,
         "uninstrumented: only calls from counted code are counted"},
        {listing->shows.recursion && listing_has_column(listing, FIELD_TOTAL),
         "recursion counts once in a total"},
        {view->profile->teams && listing_has_column(listing, FIELD_TOTAL),
         "a total holds all threads of its OpenMP regions"},
        {listing->shows.estimate && times_some_calls_only(view->profile),
         "IFLAME_TIMING=all also times rare slow calls"},
    };
    listing_print_legend(listing, items, COUNT_OF(items));
}

/* These change what the figures mean, so they are never left out for lack of room. */
static void print_losses(struct listing *listing)
{
    const struct summary *summary = &listing->view->summary;
    if (summary->truncated_calls)
        listing_print(listing,
                      "truncated: %s call%s counted by function only, with the time under [truncated].",
                      format_count(summary->truncated_calls).text, plural(summary->truncated_calls));
    if (summary->lost_calls)
        listing_print(listing, "lost: %s call%s not recorded at all.", format_count(summary->lost_calls).text,
                      plural(summary->lost_calls));
    if (view_is_open_ended(listing->view, METRIC_SELF_NS) && view_knows(listing->view, METRIC_SELF_NS))
        listing_print(listing,
                      "The run went on for an unknown time: > marks a lower bound, and < an upper bound.");
}

void listing_end(struct listing *listing, const char *remark)
{
    listing_print_rows(listing, remark);
    print_legend(listing);
    print_losses(listing);
    print_unfinished_runs(listing);
    grid_deinit(&listing->grid);
}
