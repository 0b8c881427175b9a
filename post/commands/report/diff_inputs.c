#include "post/commands/report/diff_inputs.h"

#include "post/commands/report/notes/build.h"
#include "post/commands/report/prepare.h"
#include "post/commands/report/weight.h"
#include "post/model/units.h"
#include "post/transform/shape.h"
#include "post/view/subject.h"

#include <stdlib.h>
#include <string.h>

static size_t run_count(const struct diff_inputs *inputs)
{
    return inputs->run_counts[BEFORE] + inputs->run_counts[AFTER];
}

static struct profile *source_of(const struct diff_inputs *inputs, size_t run)
{
    size_t before = inputs->run_counts[BEFORE];
    return run < before ? inputs->sides[BEFORE].origins[run].profile
                        : inputs->sides[AFTER].origins[run - before].profile;
}

static void copy_notice(struct profile *into, const struct notice *notice)
{
    uint32_t next = into->notice_count;
    profile_notice(into, notice->kind, "%s", notice->text);
    if (into->notice_count > next)
        into->notices[next].format = notice->format;
}

static void copy_notices(struct profile *into, const struct holder *holder)
{
    for (; holder; holder = holder->next)
        for (uint32_t i = 0; i < holder->profile.notice_count; i++)
            copy_notice(into, &holder->profile.notices[i]);
}

static struct measures sum_tree(const struct tree *tree)
{
    struct measures sums = {0};
    for (uint32_t i = 0; i < tree->count; i++)
        measures_add_sums(&sums, &tree->nodes[i].measures);
    return sums;
}

static void take_run(struct diff_inputs *inputs, struct diff_run *from, size_t index)
{
    struct diff_run *run = &inputs->runs[index];
    *run = *from;
    from->tree = (struct tree){0};
    run->sums = sum_tree(&run->tree);
    struct run *copy = profile_add_run(inputs->profile, run->run->input);
    *copy = *run->run;
    copy->next = NULL;
    copy->unit = run->timed_run->unit;
}

static void take_runs(struct diff_inputs *inputs)
{
    inputs->runs = allocate(inputs->sides[BEFORE].count + inputs->sides[AFTER].count, sizeof(*inputs->runs));
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < inputs->sides[side].count; i++, inputs->run_counts[side]++)
            take_run(inputs, &inputs->sides[side].items[i], run_count(inputs));
}

/* A copy would pass for a run that agrees with it perfectly. */
static void note_repeated_runs(struct diff_inputs *inputs)
{
    for (size_t i = 0; i < run_count(inputs); i++) {
        const struct run *run = inputs->runs[i].timed_run;
        for (size_t j = i < inputs->run_counts[BEFORE] ? 0 : inputs->run_counts[BEFORE]; j < i; j++) {
            const struct run *other = inputs->runs[j].timed_run;
            if (run->start_unix_ns && run->start_unix_ns == other->start_unix_ns && run->pid == other->pid)
                profile_notice(inputs->profile, NOTICE_WARNING,
                               "%s is the same run as %s, so the noise looks smaller than it is", run->input,
                               other->input);
        }
    }
}

static bool align_units(struct diff_inputs *inputs, struct error *error)
{
    const struct run *first = NULL;
    uint32_t decimals = 0;
    for (const struct run *run = inputs->profile->runs; run; run = run->next) {
        if (!run->unit.name)
            continue;
        first = first ? first : run;
        decimals = run->unit.decimals > decimals ? run->unit.decimals : decimals;
        if (!check_same_unit(first, run,
                             "Compare profiles of one kind; --event chooses among those of a file.", error))
            return false;
    }
    struct diff_run *at = inputs->runs;
    for (struct run *run = inputs->profile->runs; run; run = run->next, at++) {
        if (!shift_amounts(&at->tree, run->unit.decimals, decimals, error))
            return false;
        run->unit.decimals = decimals;
    }
    return true;
}

static const struct run *first_without(const struct diff_inputs *inputs, enum metric metric)
{
    for (size_t i = 0; i < run_count(inputs); i++)
        if (!measures_know(&inputs->runs[i].sums, metric))
            return inputs->runs[i].timed_run;
    return NULL;
}

/* Takes the first run's weight if all have it. Only a default falls back. */
static bool choose_shared_weight(struct diff_inputs *inputs, const struct options *options,
                                 struct error *error)
{
    const struct weight *weight = &weights[WEIGHT_TIME];
    for (size_t i = run_count(inputs); i-- > 0;) {
        struct view_settings own = options->view;
        if (!choose_weight(&own, &inputs->runs[i].tree, source_of(inputs, i), error))
            return false;
        weight = own.weight;
    }
    const struct run *lacking = first_without(inputs, weight->metric);
    if (lacking && (options->view.weight || first_without(inputs, METRIC_CALLS)))
        return fail(error, "Compare profiles of one kind, or name a --weight that all have.",
                    "%s measures %s, but %s does not", inputs->runs->timed_run->input, weight->meaning,
                    lacking->input);
    if (lacking)
        profile_notice(inputs->profile, NOTICE_HINT, "%s has no %s, so only counts are compared",
                       lacking->input, weight->meaning);
    struct weight *kept = arena_allocate(&inputs->profile->arena, 1, sizeof(*kept));
    *kept = lacking                           ? weights[WEIGHT_CALLS]
            : weight->metric == METRIC_AMOUNT ? amount_weight(inputs->profile)
                                              : *weight;
    inputs->settings.view.weight = kept;
    return true;
}

static void merge_runs(struct tree *merged, const struct diff_inputs *inputs)
{
    tree_init(merged);
    for (size_t i = 0; i < run_count(inputs); i++)
        tree_merge(merged, ROOT_NODE, &inputs->runs[i].tree);
}

static bool divide_by_calls(struct diff_inputs *inputs, const bool *is_named, struct error *error)
{
    for (struct diff_run *run = inputs->runs; run < inputs->runs + run_count(inputs); run++) {
        run->divisor = 0;
        for (uint32_t i = 0; i < run->tree.count; i++)
            if (is_named[run->tree.nodes[i].frame])
                run->divisor += (double)run->tree.nodes[i].measures.values[METRIC_CALLS];
        if (run->divisor == 0)
            return fail(error, "Name a function that every run calls and counts.",
                        "%s: --per-call: no call of '%s' was counted", run->run->input,
                        inputs->settings.per_call);
    }
    return true;
}

/* The function is counted before --focus or --hide can take it out. */
static bool find_divisors(struct diff_inputs *inputs, struct error *error)
{
    struct tree merged;
    struct view view;
    merge_runs(&merged, inputs);
    struct view_settings settings = inputs->settings.view;
    settings.inverted = false;
    view_init(&view, inputs->profile, &merged, &settings);
    bool *is_named = find_subject(&view, "--per-call", inputs->settings.per_call, error);
    bool succeeded = is_named && divide_by_calls(inputs, is_named, error);
    free(is_named);
    view_deinit(&view);
    return succeeded;
}

static const struct run_module *find_unusable_module(const struct diff_inputs *inputs, enum side side)
{
    const struct diff_run *runs = inputs->runs + (side == AFTER ? inputs->run_counts[BEFORE] : 0);
    for (const struct diff_run *at = runs; at < runs + inputs->run_counts[side]; at++)
        for (size_t i = 0; i < at->timed_run->module_count; i++)
            if (at->timed_run->modules[i].is_main && at->timed_run->modules[i].problem)
                return &at->timed_run->modules[i];
    return NULL;
}

/* Returns, for each frame, whether it is code that only samples saw. The caller frees the array. */
static bool *find_uncounted(const struct diff_inputs *inputs)
{
    const struct frames *frames = &inputs->profile->frames;
    bool *uncounted = allocate(frames->count, sizeof(*uncounted));
    for (uint32_t i = 0; i < frames->count; i++)
        uncounted[i] = frame_is_function(&frames->items[i]) || frames->items[i].kind == FRAME_LINE;
    for (const struct diff_run *run = inputs->runs; run < inputs->runs + run_count(inputs); run++)
        for (uint32_t i = 0; i < run->tree.count; i++)
            uncounted[run->tree.nodes[i].frame] &= !measures_know(&run->tree.nodes[i].measures, METRIC_CALLS);
    return uncounted;
}

/* Without its executable a run cannot tell a function from the code without hooks that was inlined into it.
 * That code would seem new on the other side, and the function faster. */
static void level_detail(struct diff_inputs *inputs)
{
    const struct run_module *before = find_unusable_module(inputs, BEFORE);
    const struct run_module *module = before ? before : find_unusable_module(inputs, AFTER);
    if (!module || first_without(inputs, METRIC_CALLS) ||
        inputs->settings.view.weight->metric == METRIC_CALLS)
        return;
    bool *uncounted = find_uncounted(inputs);
    for (size_t i = 0; i < run_count(inputs); i++)
        shape_hide(&inputs->runs[i].tree, &inputs->profile->frames, uncounted, false);
    free(uncounted);
    profile_notice(
        inputs->profile, NOTICE_HINT,
        "without %s, both sides charge code that has no hooks to its callers, and the times of short "
        "functions compare less well. Save runs with --trace before a rebuild.",
        module->path);
}

/* A pattern need match on one side only, so it is the merged tree that is complained about. */
static bool shape_runs(struct diff_inputs *inputs, const struct options *options, struct error *error)
{
    struct options plain = *options;
    plain.writer = &writers[0];
    struct view_settings *settings = &inputs->settings.view;
    struct tree merged;
    merge_runs(&merged, inputs);
    bool succeeded =
        prepare_shape(&merged, inputs->profile, &plain, settings, error) &&
        (!settings->inverted || prepare_inversion(&merged, inputs->profile, options, settings, error));
    if (!settings->inverted)
        tree_deinit(&merged);

    for (struct diff_run *run = inputs->runs; succeeded && run < inputs->runs + run_count(inputs); run++) {
        prepare_part(&run->tree, inputs->profile, &plain, settings);
        if (settings->inverted) {
            tree_init(&run->inverted_tree);
            tree_merge(&run->inverted_tree, ROOT_NODE, &run->tree);
            shape_invert_like(&run->inverted_tree, &inputs->profile->frames, &merged);
        }
    }
    tree_deinit(&merged);
    return succeeded;
}

static bool read_sides(struct diff_inputs *inputs, const struct options *options, struct error *error)
{
    /* AFTER comes first, so that names and lines are those of the holder as it is now. */
    struct matcher matcher = {.frames = &inputs->profile->frames};
    bool succeeded = side_runs_read(&inputs->sides[AFTER], AFTER, &matcher, options, error) &&
                     side_runs_read(&inputs->sides[BEFORE], BEFORE, &matcher, options, error);
    matcher_deinit(&matcher);
    if (succeeded)
        take_runs(inputs);
    succeeded = succeeded && align_units(inputs, error) && choose_shared_weight(inputs, options, error);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        copy_notices(inputs->profile, inputs->sides[side].holders);
    return succeeded;
}

bool diff_inputs_read(struct diff_inputs *inputs, struct profile *profile, const struct options *options,
                      struct error *error)
{
    *inputs = (struct diff_inputs){.profile = profile};
    inputs->settings =
        (struct diff_settings){options->view, options->diff.normalisation, options->diff.per_call};
    inputs->settings.view.inverted &= options->writer->shows_paths;
    if (!read_sides(inputs, options, error))
        return false;
    note_repeated_runs(inputs);
    note_called_hooks(profile);
    level_detail(inputs);
    return (!options->diff.per_call || find_divisors(inputs, error)) && shape_runs(inputs, options, error);
}

void diff_inputs_deinit(struct diff_inputs *inputs)
{
    for (size_t i = 0; i < run_count(inputs); i++) {
        tree_deinit(&inputs->runs[i].tree);
        tree_deinit(&inputs->runs[i].inverted_tree);
    }
    free(inputs->runs);
    inputs->profile->runs = inputs->profile->last_run = NULL;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        side_runs_deinit(&inputs->sides[side]);
}
