#include "post/commands/report/range.h"

#include "post/support/numbers.h"
#include "post/transform/range.h"

#include <string.h>

static struct stretch stretch_of(const struct range *range)
{
    return (struct stretch){range->from_ns, range->to ? range->to_ns : UINT64_MAX};
}

/* In seconds, with all the digits that it has down to a microsecond. */
static struct number format_instant(uint64_t ns)
{
    struct number number = print_number("%.6f", (double)ns / 1e9);
    size_t length = strlen(number.text);
    while (number.text[length - 1] == '0')
        length--;
    return print_number("%.*s s", (int)length - (number.text[length - 1] == '.'), number.text);
}

static bool check_inputs(const struct inputs *inputs, struct error *error)
{
    const struct range *range = &inputs->range;
    if (range_is_given(range) && inputs->times_from.count)
        return fail(error, "A range has no counts to join times to. Name the timed run as the input.",
                    "--from and --to cannot be combined with --times-from");
    return !range->to || range->from_ns < range->to_ns ||
           fail(error, "--to is a time since the start, as --from is, and must be the later one.",
                "the range from %s to %s is empty", range->from ? range->from : "the start", range->to);
}

bool range_settle(struct options *options, struct error *error)
{
    struct inputs *sides = options->sides;
    if (options->site_trees == SITE_TREES_INSTEAD &&
        (range_is_given(&options->inputs.range) || range_is_given(&sides[BEFORE].range) ||
         range_is_given(&sides[AFTER].range)))
        return fail(error, "Call sites are not kept by time. --since takes a snapshot, and keeps them.",
                    "--call-sites cannot be combined with --from or --to");
    if (!options->is_diff)
        return check_inputs(&options->inputs, error);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        if (!range_is_given(&sides[side].range))
            sides[side].range = sides[side == BEFORE ? AFTER : BEFORE].range;
    return check_inputs(&sides[BEFORE], error) && check_inputs(&sides[AFTER], error);
}

void run_list_add(struct run_list *list, struct run *runs)
{
    for (struct run *run = runs; run; run = run->next)
        APPEND(list, run);
}

/* From the earliest to the latest moment that any of the runs has recorded. */
static struct stretch extent_of(const struct run_list *runs)
{
    struct stretch all = {UINT64_MAX, 0};
    for (size_t i = 0; i < runs->count; i++) {
        const struct stretch own = stretch_on_axis(runs->items[i]);
        if (own.from_ns < own.to_ns)
            all = (struct stretch){least_number(all.from_ns, own.from_ns),
                                   greatest_number(all.to_ns, own.to_ns)};
    }
    return (struct stretch){least_number(all.from_ns, all.to_ns), all.to_ns};
}

static const char *why_no_history(const struct run *run)
{
    if (run->is_imported)
        return "Only iflame's own traces have that.";
    if (run_merged_count(run) > 1 || run_is_pulled(run))
        return "It is a sum of runs. Use the recorded traces, or save them with --by-process.";
    if (!sampler_name(&run->sampling))
        return "That comes from the sampler. Run the program again without IFLAME_SAMPLE=off or "
               "IFLAME_TIMING=off.";
    return "An earlier iflame recorded or saved it, or it had no room. Build and run the program again.";
}

static bool has_paths(const struct run *run)
{
    for (const struct thread *part = run->threads; part; part = part->next)
        if (part->tree.count > 1)
            return true;
    return false;
}

bool range_apply(struct run_list *runs, const struct options *options, const struct range *range,
                 struct error *error)
{
    if (!runs->count)
        return true;
    const char *input = runs->items[0]->input;
    align_runs(runs->items, runs->count);
    const struct stretch wanted = stretch_of(range), all = extent_of(runs);
    if (!range_is_given(range) ||
        (wanted.from_ns <= all.from_ns && wanted.to_ns >= all.to_ns && (all.to_ns || !range->to)))
        return true;
    for (size_t i = 0; i < runs->count; i++)
        if (!runs->items[i]->history.grain_ns && has_paths(runs->items[i]))
            return fail(
                error, why_no_history(runs->items[i]),
                "%s: --from and --to need to know when the time was spent, and this input does not say",
                runs->items[i]->input);
    if (wanted.from_ns >= all.to_ns || wanted.to_ns <= all.from_ns)
        return fail(error, "Times count from the start of the program, and a plain number is in seconds.",
                    "%s: the range lies %s what was recorded, which is from %s to %s", input,
                    wanted.from_ns >= all.to_ns ? "after" : "before", format_instant(all.from_ns).text,
                    format_instant(all.to_ns).text);
    /* A listing of single calls looks their functions up among the paths, and a call may have no sample. */
    bool lists_calls = options->writer->timeline == TIMELINE_SLOWEST && options->needs == NEEDS_TREE;
    for (size_t i = 0; i < runs->count; i++)
        cut_run(runs->items[i], wanted, lists_calls);
    return true;
}

void note_range(struct profile *profile, const struct run_list *runs)
{
    uint64_t grain_ns = 0, samples = 0;
    const struct run *first = NULL;
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];
        if (!run->history.is_range || !run->duration_ns)
            continue;
        first = first ? first : run;
        grain_ns = greatest_number(grain_ns, run_resolution_ns(run));
        saturating_add_to(&samples, run->sampling.samples);
        if (run->history.lost_ns)
            profile_notice(profile, NOTICE_WARNING,
                           "%s: a range may lack up to %s, of threads that were not sampled or for which "
                           "IFLAME_MAX_SIZE had no room",
                           run->input, format_duration((double)run->history.lost_ns).text);
    }
    if (!first || run_merged_count(first) > 1)
        return;
    const struct stretch all = extent_of(runs);
    profile_notice(profile, NOTICE_HINT,
                   "%s: from %s to %s, times are estimated from the waits and %s sample%s, kept in steps of "
                   "%s. Counts, durations and memory are unknown in a range.",
                   first->input, format_instant(all.from_ns).text, format_instant(all.to_ns).text,
                   format_count(samples).text, plural(samples), format_duration((double)grain_ns).text);
    if (all.to_ns - all.from_ns < grain_ns)
        profile_notice(profile, NOTICE_WARNING,
                       "%s: the range is shorter than a step of %s, so it may show what happened beside it",
                       first->input, format_duration((double)grain_ns).text);
}
