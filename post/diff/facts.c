/* Says what the runs of a diff were, and in what they differ besides the code, such as the compiler. */
#include "post/diff/rows.h"
#include "post/diff/sentences.h"
#include "post/diff/wording.h"
#include "post/support/text.h"

#include <math.h>
#include <string.h>

enum { LISTED_VALUES_MAX = 3 };

/* Loads differ notably if they are this far apart for each processor, and the higher is this many times
 * the lower. */
static const double notable_load = 0.25;
static const double notable_load_ratio = 1.5;

/* Something in which runs may differ. */
struct fact {
    const char *name;
    const char *value; /* NULL if it is unknown */
};

enum { FACT_ARGUMENTS, FACT_COUNT = 12 };

struct facts {
    struct fact items[FACT_COUNT];
};

static const char *arguments_of(struct arena *arena, const struct run *run)
{
    if (!run->shown_arguments)
        return run_lost_arguments(run) ? "not saved" : NULL;
    return *run->shown_arguments ? arena_print(arena, "'%s'", run->shown_arguments) : "none";
}

static const char *sampler_of(struct arena *arena, const struct run *run)
{
    const char *sampler = sampler_name(&run->sampling);
    return sampler ? arena_print(arena, "%s at %u Hz%s", sampler, run->sampling.hz,
                                 run->sampling.without_hooks ? " without hooks" : "")
                   : "none";
}

static const char *exclusions_of(struct arena *arena, const struct run *run)
{
    const char *list = NULL;
    for (size_t i = 0; i < run->build_note_count; i++)
        if (starts_with(run->build_notes[i], "exclude"))
            list = arena_join(arena, list, " ", run->build_notes[i]);
    return list ? list : run->build_note_count ? "none" : NULL;
}

static struct facts facts_of(struct arena *arena, const struct diff_run *of)
{
    const struct run *run = of->run, *timed = of->timed_run;
    const char *tags =
        run->tag_count ? label_set_text(arena, &(struct label_set){run->tags, run->tag_count}) : "none";
    return (struct facts){{
        [FACT_ARGUMENTS] = {"the command's arguments", arguments_of(arena, run)},
        {"the compiler", run->compiler},
        {"the exclusions", exclusions_of(arena, run)},
        {"the CPU", timed->cpu},
        {"the number of CPUs", timed->cpu_count ? arena_print(arena, "%u", timed->cpu_count) : NULL},
        {"the thread count",
         run->is_imported ? NULL : arena_copy(arena, diff_format_calls(of->thread_count).text)},
        {"the clock", timed->clock},
        {"the timing", run_timing_infos[timed->timing].key},
        {"the sampler", timed->is_imported ? NULL : sampler_of(arena, timed)},
        {"how they ended", run_ending_infos[run->ending].key},
        {"the format", timed->is_imported ? timed->format : "iflame trace"},
        {"the tags", run->is_imported ? NULL : tags},
    }};
}

/* Lists the first few distinct values of a fact in some runs, as "a or b". Returns how many it met. */
static size_t list_values(struct arena *arena, const struct facts *runs, size_t run_count, size_t fact,
                          const char **list)
{
    const char *values[LISTED_VALUES_MAX];
    size_t count = 0;
    *list = "unknown";
    for (size_t run = 0; run < run_count; run++) {
        const char *value = runs[run].items[fact].value;
        for (size_t i = 0; value && i < count; i++)
            value = strcmp(values[i], value) == 0 ? NULL : value;
        if (!value)
            continue;
        *list = arena_join(arena, count ? *list : NULL, " or ", count < LISTED_VALUES_MAX ? value : "others");
        if (count == LISTED_VALUES_MAX)
            break;
        values[count++] = value;
    }
    return count;
}

/* Arguments can be known to differ without being known, so runs are compared and not values. */
static bool arguments_differ(const struct diff *diff)
{
    for (size_t i = 0; i < diff_run_count(diff); i++)
        for (size_t j = 0; j < i; j++)
            if (run_arguments_differ(diff->runs[i].run, diff->runs[j].run))
                return true;
    return false;
}

static void compare_facts(struct diff *diff)
{
    struct arena *arena = &diff->arena;
    SCOPED_FREE struct facts *runs = allocate(diff_run_count(diff), sizeof(*runs));
    bool shows_arguments = false;
    for (size_t i = 0; i < diff_run_count(diff); i++) {
        runs[i] = facts_of(arena, &diff->runs[i]);
        shows_arguments |= diff->runs[i].run->shown_arguments != NULL;
    }
    for (size_t fact = 0; fact < FACT_COUNT; fact++) {
        const char *name = runs->items[fact].name, *all, *lists[SIDE_COUNT];
        if (fact == FACT_ARGUMENTS ? !arguments_differ(diff)
                                   : list_values(arena, runs, diff_run_count(diff), fact, &all) < 2)
            continue;
        for (enum side side = BEFORE; side < SIDE_COUNT; side++)
            list_values(arena, runs + first_run(diff->run_counts, side), diff->run_counts[side], fact,
                        &lists[side]);
        if (fact == FACT_ARGUMENTS && !shows_arguments)
            sentences_add(&diff->warnings, arena, "The runs differ in %s.", name);
        else
            sentences_add(&diff->warnings, arena, "The runs differ in %s: %s before, and %s after.", name,
                          lists[BEFORE], lists[AFTER]);
    }
}

static void compare_loads(struct diff *diff)
{
    double loads[SIDE_COUNT] = {0}, cpus = 1;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < diff->run_counts[side]; i++) {
            const struct run *run = diff_runs(diff, side)[i].timed_run;
            if (!run->knows_load)
                return;
            loads[side] += run->load / (double)diff->run_counts[side];
            cpus = fmax(cpus, run->cpu_count);
        }
    }
    double low = fmin(loads[BEFORE], loads[AFTER]), high = fmax(loads[BEFORE], loads[AFTER]);
    if (high - low > notable_load * cpus && high > notable_load_ratio * low)
        sentences_add(&diff->warnings, &diff->arena,
                      "The runs differ in the machine's load: %.2f before, and %.2f after.", loads[BEFORE],
                      loads[AFTER]);
}

static const char *caption_of(struct diff *diff, enum side side)
{
    struct arena *arena = &diff->arena;
    const struct diff_entry *whole = &diff->upright.entries[ROOT_NODE];
    const struct weight *weight = diff->settings.view.weight;
    size_t count = diff->run_counts[side];
    const char *figures = NULL;
    if (whole->calls.verdict != VERDICT_UNKNOWN && weight->metric != METRIC_CALLS)
        figures = arena_print(arena, "%s calls", diff_format_calls(whole->calls.values[side]).text);
    if (diff->settings.normalisation != NORMALISE_SHARE)
        figures = arena_join(arena, figures, " and ",
                             arena_print(arena, "%s%s %s%s",
                                         diff_value_signs(diff, &whole->total, side, whole->estimated),
                                         format_weight(weight, whole->total.values[side]).text,
                                         weight->unit == UNIT_COUNT ? "" : "of ", weight->meaning));
    const struct run *first = diff_runs(diff, side)->run;
    const char *text = first->shown_arguments && first->command
                           ? arena_print(arena, "%s (%s)", first->input, first->command)
                           : first->input;
    if (count > 1)
        text = arena_print(arena, "%zu runs, from %s on", count, text);
    else if (diff_runs(diff, side)->joined_count)
        text = arena_print(arena, "%zu processes, from %s on", diff_runs(diff, side)->joined_count + 1, text);
    if (!figures)
        return text;
    if (diff->settings.normalisation == NORMALISE_PER_CALL)
        return arena_print(arena, "%s: %s for each call of %s", text, figures, diff->settings.per_call);
    return arena_print(arena, "%s: %s%s", text, figures, count > 1 ? " a run" : "");
}

static void note_missing_times(struct diff *diff)
{
    const struct rows *rows = diff->rows;
    for (size_t row = rows->view->node_count; row < rows->count; row++) {
        if (metric_is_exact(diff->settings.view.weight->metric) || !rows->facts[row].lacks_time)
            continue;
        sentences_add(&diff->warnings, &diff->arena,
                      "Some run has no time for brief functions such as `%s`. On both sides, their time is "
                      "therefore in their callers' self time.",
                      diff_short_name(&diff->arena, row_function(rows, row)->name));
        return;
    }
}

void describe_sides(struct diff *diff)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        diff->captions[side] = caption_of(diff, side);
    compare_facts(diff);
    compare_loads(diff);
    note_missing_times(diff);
}
