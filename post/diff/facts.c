#include "post/diff/facts.h"

#include "post/diff/rows.h"
#include "post/diff/wording.h"

#include <math.h>
#include <string.h>

enum { LISTED_VALUES_MAX = 3 };

/* Loads differ notably if they are this far apart for each processor, and the higher is this many times
 * the lower. */
static const double notable_load = 0.25;
static const double notable_load_ratio = 1.5;

/* Returns the run's value, or NULL if it is unknown. */
typedef const char *fact_function(struct arena *arena, const struct run *run);

static const char *arguments_of(struct arena *arena, const struct run *run)
{
    if (!run->shown_arguments)
        return run_lost_arguments(run) ? "not saved" : NULL;
    return *run->shown_arguments ? arena_print(arena, "'%s'", run->shown_arguments) : "none";
}

static const char *compiler_of(struct arena *arena, const struct run *run)
{
    (void)arena;
    return run->compiler;
}

static const char *cpu_of(struct arena *arena, const struct run *run)
{
    (void)arena;
    return run->cpu;
}

static const char *cpu_count_of(struct arena *arena, const struct run *run)
{
    return run->cpu_count ? arena_print(arena, "%u", run->cpu_count) : NULL;
}

static const char *thread_count_of(struct arena *arena, const struct diff_run *run)
{
    return run->run->is_imported ? NULL : arena_copy(arena, diff_format_calls(run->thread_count).text);
}

static const char *clock_of(struct arena *arena, const struct run *run)
{
    (void)arena;
    return run->clock;
}

static const char *timing_of(struct arena *arena, const struct run *run)
{
    (void)arena;
    return run_timing_infos[run->timing].key;
}

static const char *sampler_of(struct arena *arena, const struct run *run)
{
    if (run->is_imported)
        return NULL;
    const char *sampler = sampler_name(&run->sampling);
    return sampler ? arena_print(arena, "%s at %u Hz%s", sampler, run->sampling.hz,
                                 run->sampling.without_hooks ? " without hooks" : "")
                   : "none";
}

static const char *ending_of(struct arena *arena, const struct run *run)
{
    (void)arena;
    return run_ending_infos[run->ending].key;
}

static const char *source_of(struct arena *arena, const struct run *run)
{
    (void)arena;
    return run->is_imported ? run->format : "iflame trace";
}

static const char *exclusions_of(struct arena *arena, const struct run *run)
{
    const char *list = NULL;
    for (size_t i = 0; i < run->build_note_count; i++)
        if (strncmp(run->build_notes[i], "exclude", strlen("exclude")) == 0)
            list = arena_join(arena, list, " ", run->build_notes[i]);
    return list ? list : run->build_note_count ? "none" : NULL;
}

static const char *tags_of(struct arena *arena, const struct run *run)
{
    if (run->is_imported)
        return NULL;
    return run->tag_count ? label_set_text(arena, &(struct label_set){run->tags, run->tag_count}) : "none";
}

static const struct fact {
    const char *name;
    fact_function *of; /* NULL for the thread count, which is of all the run's processes */
    bool is_of_times;  /* so --times-from decides it */
} facts[] = {
    {"the compiler", compiler_of, false},
    {"the exclusions", exclusions_of, false},
    {"the CPU", cpu_of, true},
    {"the number of CPUs", cpu_count_of, true},
    {"the thread count", NULL, false},
    {"the clock", clock_of, true},
    {"the timing", timing_of, true},
    {"the sampler", sampler_of, true},
    {"how they ended", ending_of, false},
    {"the format", source_of, true},
    {"the tags", tags_of, false},
};

/* The first few distinct values of a side. */
struct values {
    const char *items[LISTED_VALUES_MAX];
    size_t count;
    bool has_more;
};

static bool has_value(const struct values *values, const char *value)
{
    for (size_t i = 0; i < values->count; i++)
        if (strcmp(values->items[i], value) == 0)
            return true;
    return false;
}

static struct values collect(struct diff *diff, enum side side, const struct fact *fact)
{
    struct values values = {0};
    const struct diff_run *runs = diff_runs(diff, side);
    for (size_t i = 0; i < diff->run_counts[side]; i++) {
        const char *value = fact->of
                                ? fact->of(&diff->arena, fact->is_of_times ? runs[i].timed_run : runs[i].run)
                                : thread_count_of(&diff->arena, &runs[i]);
        if (!value || has_value(&values, value))
            continue;
        if (values.count < LISTED_VALUES_MAX)
            values.items[values.count++] = value;
        else
            values.has_more = true;
    }
    return values;
}

static const char *list_values(struct arena *arena, const struct values *values)
{
    const char *list = NULL;
    for (size_t i = 0; i < values->count; i++)
        list = arena_join(arena, list, " or ", values->items[i]);
    return !list ? "unknown" : values->has_more ? arena_print(arena, "%s or others", list) : list;
}

static void warn_of_values(struct diff *diff, const struct fact *fact)
{
    const struct values before = collect(diff, BEFORE, fact), after = collect(diff, AFTER, fact);
    sentences_add(&diff->warnings, &diff->arena, "The runs differ in %s: %s before, and %s after.",
                  fact->name, list_values(&diff->arena, &before), list_values(&diff->arena, &after));
}

static void compare_fact(struct diff *diff, const struct fact *fact)
{
    const struct values before = collect(diff, BEFORE, fact), after = collect(diff, AFTER, fact);
    if (before.count > 1 || after.count > 1 ||
        (before.count && after.count && !has_value(&before, after.items[0])))
        warn_of_values(diff, fact);
}

/* Arguments can be known to differ without being known, so runs are compared and not values. */
static void compare_arguments(struct diff *diff)
{
    static const struct fact fact = {"the command's arguments", arguments_of, false};
    bool differ = false, are_shown = false;
    for (size_t i = 0; i < diff->run_counts[BEFORE] + diff->run_counts[AFTER]; i++) {
        are_shown |= diff->runs[i].run->shown_arguments != NULL;
        for (size_t j = 0; j < i && !differ; j++)
            differ = run_arguments_differ(diff->runs[i].run, diff->runs[j].run);
    }
    if (differ && are_shown)
        warn_of_values(diff, &fact);
    else if (differ)
        sentences_add(&diff->warnings, &diff->arena, "The runs differ in %s.", fact.name);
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
    const struct layout *layout = diff->layout;
    for (size_t row = layout->view->node_count; row < layout->row_count; row++) {
        if (metric_is_exact(diff->settings.view.weight->metric) || !layout->facts[row].lacks_time)
            continue;
        sentences_add(&diff->warnings, &diff->arena,
                      "Some run has no time for brief functions such as `%s`. On both sides, their time is "
                      "therefore in their callers' self time.",
                      layout_function(layout, row)->name);
        return;
    }
}

void describe_sides(struct diff *diff)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        diff->captions[side] = caption_of(diff, side);
    compare_arguments(diff);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        compare_fact(diff, &facts[i]);
    compare_loads(diff);
    note_missing_times(diff);
}
