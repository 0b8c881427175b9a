/* The lines below a listing, which explain its signs and words, and tell of processes that did not exit. */
#include "post/support/text.h"
#include "post/write/phrases.h"
#include "post/write/text/listing.h"
#include "post/write/text/stacks.h"

enum { STACKS_MAX = 4, STACK_FRAMES_MAX = 12, STACK_INDENT = 4 };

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

static const char *explain_estimates(const struct view *view)
{
    if (!view_knows(view, METRIC_CALLS))
        return "~ marks a time estimated from samples.";
    if (view_knows(view, METRIC_SAMPLES))
        return "~ marks a time estimated from samples, some of the calls or a coarse histogram. Counts are "
               "exact.";
    return "~ marks a time estimated from some of the calls, or from a coarse histogram. Counts are exact.";
}

static const char *explain_uncertainty(struct listing *listing)
{
    const char *meaning = "? marks a share with too few samples.";
    struct arena *arena = &listing->grid.arena;
    return listing->shows.longer
               ? arena_join(arena, meaning, " ",
                            describe_longer_run(arena, listing->view, listing->shows.longer))
               : meaning;
}

static void print_notes(struct listing *listing)
{
    const struct view *view = listing->view;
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
            listing_print(listing, "%s: %s call%s %s.", counted[i].word, format_count(counted[i].calls).text,
                          plural(counted[i].calls), counted[i].meaning);

    const struct {
        bool applies;
        const char *text;
    } remarks[] = {
        {view_is_open_ended(view, METRIC_SELF_NS) && view_knows(view, METRIC_SELF_NS),
         "> marks a lower bound: the run went on unseen for an unknown time, which may be most of it. That "
         "time belongs to the open calls, so other shares are upper bounds (<)."},
        {listing->shows.estimate, explain_estimates(view)},
        {listing->shows.interval,
         "95% is the interval that holds the true share 19 times in 20, given the samples."},
        {listing->shows.uncertain, explain_uncertainty(listing)},
        {listing->shows.library, "An uninstrumented function's count is of the calls from instrumented code. "
                                 "--library-calls adds those to the total."},
        {listing->shows.uninstrumented, "A function with no count is uninstrumented: only samples saw it."},
        {listing->shows.partly_counted,
         "partly counted: some of its calls were not counted. The mean leaves those out."},
        {listing->shows.lines && !view->summary.is_imported,
         "NAME:LINE is one source line. Its time is no longer in its function's self time."},
        {listing->shows.any_line, "(any line) has the calls and the time that could not be given to one of a "
                                  "function's call sites, and the counts of callees that those share."},
        {listing->shows.estimate && times_some_calls_only(view->profile),
         "A rare slow call that was not timed is in a caller's self time; "
         "IFLAME_TIMING=all times those too."},
        {listing->shows.untimed, "A function with a count and no time was too brief to be timed, or ran with "
                                 "IFLAME_TIMING=off. A brief "
                                 "function's time is in its caller's self time."},
        {listing->shows.recursion &&
             (view_knows(view, METRIC_SELF_NS) || weight_replaces_time(view->settings.weight)),
         "A recursive function's total counts only its outermost calls."},
        {view_knows(view, METRIC_SELF_NS) && view->profile->teams,
         "The total and mean of a function hold the time of all threads in its OpenMP regions. Its p50, p99 "
         "and max do not."},
        {listing->shows.outside,
         "[outside every call] is what was allocated while no instrumented call was open, as by "
         "libraries before main."},
        {view->settings.weight->metric == METRIC_CONTENTION_NS,
         "Contention is how long other threads waited for the locks that a function held, summed over them. "
         "--locks names the locks."},
        {listing->shows.per_call, "per call is the total, with callees, divided by the calls."},
        {listing->shows.partly_timed,
         "> marks a time that leaves out calls or runs for which it is unknown."},
    };
    for (size_t i = 0; i < COUNT_OF(remarks); i++)
        if (remarks[i].applies)
            listing_print(listing, "%s", remarks[i].text);
}

void listing_end(struct listing *listing, const char *remark)
{
    listing_print_rows(listing, remark);
    print_notes(listing);
    print_unfinished_runs(listing);
    grid_deinit(&listing->grid);
}
