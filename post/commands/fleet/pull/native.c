/* Turns the server's sums over what `push` wrote into one run. */
#include "post/commands/fleet/database/names.h"
#include "post/commands/fleet/database/totals.h"
#include "post/commands/fleet/pull/facts.h"
#include "post/commands/fleet/pull/selection.h"
#include "post/support/numbers.h"

#include <stdlib.h>
#include <string.h>

/* No correction is this large, so such a sum has wrapped. */
#define WRAPPED_BELOW (INT64_MIN / 2)

struct tree_builder {
    struct profile *profile;
    struct tree *tree;
    const struct totals *totals;
    uint32_t *nodes;   /* for each total; the root's until it has one */
    uint32_t *pending; /* room for a chain of totals */
    uint64_t unnamed, orphans;
    uint64_t raised[METRIC_COUNT]; /* what taking negative sums for zero has added */
};

static uint32_t frame_of(struct tree_builder *builder, uint64_t id)
{
    struct frames *frames = &builder->profile->frames;
    uint32_t index = map_find(&frames->by_id, id);
    if (index != MAP_ABSENT && index != ROOT_FRAME)
        return index;
    builder->unnamed++;
    const char *name = arena_print(&builder->profile->arena, "[frame %s]", format_id(id).text);
    return frames_intern_marker(frames, FRAME_UNNAMED, name);
}

/* Adds the path with the ancestors that it lacks. Each path's hash covers its parent's, so none is its own
 * ancestor. */
static uint32_t node_of(struct tree_builder *builder, uint32_t index)
{
    const struct totals *totals = builder->totals;
    uint32_t depth = 0;
    while (index != MAP_ABSENT && !builder->nodes[index] && depth < totals->count) {
        if (totals->items[index].path == ROOT_PATH)
            break;
        builder->pending[depth++] = index;
        index = map_find(&totals->by_path, totals->items[index].parent);
    }
    uint32_t node = index == MAP_ABSENT ? ROOT_NODE : builder->nodes[index];
    if (index == MAP_ABSENT && totals->items[builder->pending[depth - 1]].parent != ROOT_PATH) {
        builder->orphans++;
        node =
            tree_child(builder->tree, ROOT_NODE,
                       frames_intern_marker(&builder->profile->frames, FRAME_UNPLACED, "[incomplete stack]"));
    }
    while (depth > 0) {
        index = builder->pending[--depth];
        node = tree_child(builder->tree, node, frame_of(builder, totals->items[index].frame));
        builder->nodes[index] = node;
        traits_apply(totals->items[index].traits, &builder->tree->nodes[node].measures);
    }
    return node;
}

static void add_path(struct tree_builder *builder, uint32_t index)
{
    const struct path_total *total = &builder->totals->items[index];
    bool has_grown = false, has_lost_time = false;
    for (size_t i = 0; i < PATH_FIELD_COUNT; i++) {
        enum metric metric = path_fields[i].metric;
        has_grown |= total->values[i] > 0;
        if (total->values[i] < 0 && !path_fields[i].is_level) {
            saturating_add_to(&builder->raised[metric], -(uint64_t)total->values[i]);
            has_lost_time |= metric == METRIC_SELF_NS;
        }
    }
    if (!has_grown)
        return;
    uint32_t node = node_of(builder, index);
    struct measures *measures = &builder->tree->nodes[node].measures;
    for (size_t i = 0; i < PATH_FIELD_COUNT; i++)
        if (total->values[i] > 0)
            measures_record(measures, path_fields[i].metric, (uint64_t)total->values[i]);
    if (has_lost_time)
        measures->marks |= MARK_SELF_ESTIMATED | MARK_TOTAL_ESTIMATED;
}

static void warn_of_gaps(const struct tree_builder *builder, const char *input)
{
    struct profile *profile = builder->profile;
    if (builder->unnamed || builder->orphans)
        profile_notice(profile, NOTICE_WARNING,
                       "%s: points are missing from the database, so %s paths lack a name or their callers.",
                       input, format_count(builder->unnamed + builder->orphans).text);
    if (builder->raised[METRIC_CALLS])
        profile_notice(
            profile, NOTICE_WARNING,
            "%s: functions got other names in this range, which so has up to %s calls from before it. "
            "A range that covers their processes' whole lives is exact.",
            input, format_count(builder->raised[METRIC_CALLS]).text);
    if (builder->raised[METRIC_SELF_NS])
        profile_notice(
            profile, NOTICE_WARNING,
            "%s: earlier estimates of time were corrected in this range. Paths that would be negative "
            "are zero, which adds %s in all.",
            input, format_duration((double)builder->raised[METRIC_SELF_NS]).text);
}

static void build_tree(struct profile *profile, struct run *run, struct tree *tree,
                       const struct totals *totals)
{
    struct tree_builder builder = {
        .profile = profile,
        .tree = tree,
        .totals = totals,
        .nodes = allocate(totals->count, sizeof(uint32_t)),
        .pending = allocate(totals->count, sizeof(uint32_t)),
    };
    for (uint32_t i = 0; i < totals->count; i++)
        add_path(&builder, i);
    warn_of_gaps(&builder, run->input);
    free(builder.nodes);
    free(builder.pending);
}

static bool check_sums(const struct totals *totals, const char *input, struct error *error)
{
    for (uint32_t i = 0; i < totals->count; i++)
        for (size_t field = 0; field < PATH_FIELD_COUNT; field++)
            if (totals->items[i].values[field] < WRAPPED_BELOW)
                return fail(error, "Select fewer processes or a shorter time.",
                            "%s: a sum of %s is too large for InfluxDB's signed 64 bits", input,
                            path_fields[field].name);
    return true;
}

static void describe_run(struct run *run, const struct totals *totals, const struct pushes *pushes)
{
    run->sampling = pushes->sampling;
    for (size_t i = 0; i < RUN_FIELD_COUNT; i++) {
        uint64_t value = totals->run_values[i] > 0 ? (uint64_t)totals->run_values[i] : 0;
        memcpy((char *)run + run_fields[i].offset, &value, sizeof(value));
    }
    run->knows_overhead = run->overhead_ns > 0;
    struct measures all = {0};
    for (uint32_t i = 0; i < totals->count; i++)
        traits_apply(totals->items[i].traits, &all);
    run->end_unknown = all.marks & MARK_LAST_SEEN;
    run->sampling.without_hooks = run->sampling.hz && !measures_know(&all, METRIC_CALLS);
    if (!measures_know(&all, METRIC_SELF_NS))
        run->timing = RUN_TIMING_OFF;
}

static void warn_of_run(struct profile *profile, const struct run *run, const struct pushes *before,
                        const struct pushes *after)
{
    if (before->open_count || after->open_count || before->count != after->count)
        profile_notice(
            profile, NOTICE_WARNING,
            "%s: a push was unfinished or under way, so some of its paths may be missing. Push its "
            "trace again, or give --to an earlier time.",
            run->input);
    if (run->truncated_calls)
        profile_notice(profile, NOTICE_WARNING, "%s: %s calls are counted under [truncated].", run->input,
                       format_count(run->truncated_calls).text);
    if (run->lost_calls)
        profile_notice(profile, NOTICE_WARNING, "%s: %s calls could not be recorded, and are in no count.",
                       run->input, format_count(run->lost_calls).text);
    if (sample_loss_is_notable(&run->sampling))
        profile_notice(profile, NOTICE_WARNING, "%s: %s samples were lost, so shares of time may be off.",
                       run->input, format_count(run->sampling.lost_samples).text);
    if (after->has_partial_heap)
        profile_notice(profile, NOTICE_WARNING,
                       "%s: some allocations were not observed, so their figures are lower bounds.",
                       run->input);
}

static bool read_sums(const struct pull *pull)
{
    struct profile *profile = pull->profile;
    struct pushes before, after;
    if (!query_pushes(pull, &before))
        return false;
    if (before.count == 0)
        return true;
    struct run *run = profile_add_run(profile, pull->label);
    struct thread *thread = profile_add_thread(profile, run, NULL, 0);
    thread->heading = "all threads";
    thread->is_unknown = true;
    SCOPED(totals_deinit) struct totals totals = {0};
    bool succeeded = totals_add_stored(&totals, pull->influx, "", pull->condition, pull->error) &&
                     check_sums(&totals, run->input, pull->error) && query_pushes(pull, &after) &&
                     query_frames(&profile->frames, &totals, pull->influx, pull->condition, pull->error) &&
                     query_processes(pull, run);
    if (succeeded) {
        thread->sample_ns = after.sample_ns > 0 ? scale_number(1, after.sample_ns) : 0;
        describe_run(run, &totals, &after);
        build_tree(profile, run, &thread->tree, &totals);
        warn_of_run(profile, run, &before, &after);
    }
    return succeeded;
}

const struct layout_reader native_reader = {"iflame", LEDGER_MEASUREMENT, "process_key", true, read_sums};
