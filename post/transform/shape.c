#include "post/transform/shape.h"

#include "post/support/numbers.h"

#include <stdlib.h>

#define DROPPED UINT32_MAX

enum {
    EMPTY_STEPS_MAX = 1000 * 1000,
    EMPTY_STEPS_A_NODE_MAX = 100,
};

/* A new tree in the making, and where in it the callees of each old node go. */
struct rebuild {
    struct tree *old;
    struct tree new;
    uint32_t *targets;
};

static struct rebuild rebuild_begin(struct tree *tree)
{
    struct rebuild rebuild = {.old = tree, .targets = allocate(tree->count, sizeof(uint32_t))};
    tree_init(&rebuild.new);
    return rebuild;
}

static void rebuild_finish(struct rebuild *rebuild)
{
    free(rebuild->targets);
    tree_deinit(rebuild->old);
    *rebuild->old = rebuild->new;
}

static uint32_t parent_target(const struct rebuild *rebuild, uint32_t node)
{
    return rebuild->targets[rebuild->old->nodes[node].parent];
}

static void keep_under(struct rebuild *rebuild, uint32_t node, uint32_t parent)
{
    const struct node *old = &rebuild->old->nodes[node];
    uint32_t target = tree_child(&rebuild->new, parent, old->frame);
    measures_add(&rebuild->new.nodes[target].measures, &old->measures);
    rebuild->targets[node] = target;
}

static void charge_costs(struct measures *into, const struct measures *from)
{
    measures_add_time(into, from);
    measures_add_heap(into, from);
    spells_merge(&into->spells, from->spells);
    into->marks |= from->marks & (SELF_MARKS | MARK_LAST_SEEN);
}

static struct measures *omitted_under(struct rebuild *rebuild, uint32_t parent, uint32_t omitted_frame)
{
    uint32_t node = tree_child(&rebuild->new, parent, omitted_frame);
    return &rebuild->new.nodes[node].measures;
}

static bool is_heading(const struct frames *frames, const struct node *node)
{
    enum frame_kind kind = frames->items[node->frame].kind;
    return kind == FRAME_ROOT || frame_kind_is_heading(kind);
}

static void omit(struct rebuild *rebuild, const struct frames *frames, uint32_t node, uint32_t omitted_frame,
                 bool keep_calls)
{
    struct measures own = rebuild->old->nodes[node].measures, *measures = &own;
    /* Samples have only split a function's time among its lines. Its own marks tell how sure the sum is. */
    if (frames->items[rebuild->old->nodes[node].frame].kind == FRAME_LINE)
        own.marks &= (uint16_t)~SELF_MARKS;
    uint32_t caller = rebuild->targets[node] = parent_target(rebuild, node);
    if (!is_heading(frames, &rebuild->new.nodes[caller])) {
        charge_costs(&rebuild->new.nodes[caller].measures, measures);
    } else if (measures->known >> FIRST_TIME_METRIC) {
        struct measures *omitted = omitted_under(rebuild, caller, omitted_frame);
        charge_costs(omitted, measures);
        measures_mark_total_like_self(omitted);
    }
    if (keep_calls && measures->values[METRIC_CALLS])
        measures_record(omitted_under(rebuild, caller, omitted_frame), METRIC_CALLS,
                        measures->values[METRIC_CALLS]);
}

/* Returns each node's depth below its heading. The caller frees the array. */
static uint32_t *measure_depths(const struct tree *tree, const struct frames *frames)
{
    uint32_t *depths = allocate(tree->count, sizeof(*depths));
    for (uint32_t i = 1; i < tree->count; i++)
        depths[i] = is_heading(frames, &tree->nodes[i]) ? 0 : depths[tree->nodes[i].parent] + 1;
    return depths;
}

/* Returns the heading that each node is under. The caller frees the array. */
static uint32_t *find_headings(const struct tree *tree, const struct frames *frames)
{
    uint32_t *headings = allocate(tree->count, sizeof(*headings));
    for (uint32_t i = 1; i < tree->count; i++)
        headings[i] = is_heading(frames, &tree->nodes[i]) ? i : headings[tree->nodes[i].parent];
    return headings;
}

/* Headings are made on demand, so that a thread with nothing left does not appear. */
static uint32_t heading_target(struct rebuild *rebuild, uint32_t heading)
{
    const struct node *nodes = rebuild->old->nodes;
    uint32_t target = ROOT_NODE;
    for (uint32_t made = ROOT_NODE; made != heading;) {
        uint32_t next = heading;
        while (nodes[next].parent != made)
            next = nodes[next].parent;
        target = tree_child(&rebuild->new, target, nodes[next].frame);
        made = next;
    }
    return target;
}

void shape_focus(struct tree *tree, const struct frames *frames, const bool *chosen)
{
    SCOPED_FREE uint32_t *headings = find_headings(tree, frames);
    struct rebuild rebuild = rebuild_begin(tree);
    rebuild.targets[ROOT_NODE] = DROPPED;
    for (uint32_t i = 1; i < tree->count; i++) {
        if (parent_target(&rebuild, i) != DROPPED)
            keep_under(&rebuild, i, parent_target(&rebuild, i));
        else if (headings[i] != i && chosen[tree->nodes[i].frame])
            keep_under(&rebuild, i, heading_target(&rebuild, headings[i]));
        else
            rebuild.targets[i] = DROPPED;
    }
    rebuild_finish(&rebuild);
}

/* A function's lines go with it. */
static bool is_hidden(const struct tree *tree, const struct frames *frames, const bool *chosen,
                      uint32_t index)
{
    const struct node *node = &tree->nodes[index];
    if (frames->items[node->frame].kind == FRAME_LINE && chosen[tree->nodes[node->parent].frame])
        return true;
    return chosen[node->frame] && !is_heading(frames, node);
}

void shape_hide(struct tree *tree, struct frames *frames, const bool *chosen, bool keep_calls)
{
    uint32_t hidden = frames_intern_marker(frames, FRAME_OMITTED, "[hidden]");
    struct rebuild rebuild = rebuild_begin(tree);
    for (uint32_t i = 1; i < tree->count; i++) {
        if (is_hidden(tree, frames, chosen, i))
            omit(&rebuild, frames, i, hidden, keep_calls);
        else
            keep_under(&rebuild, i, parent_target(&rebuild, i));
    }
    rebuild_finish(&rebuild);
}

void shape_drop_costless_library_calls(struct tree *tree)
{
    SCOPED_FREE bool *is_kept = allocate(tree->count, sizeof(*is_kept));
    for (uint32_t i = tree->count - 1; i > 0; i--) {
        const struct measures *measures = &tree->nodes[i].measures;
        is_kept[i] |= measures_count_metric(measures) != METRIC_LIBRARY_CALLS;
        for (enum metric metric = FIRST_TIME_METRIC; metric < METRIC_COUNT; metric++)
            is_kept[i] |= measures->values[metric] != 0;
        is_kept[tree->nodes[i].parent] |= is_kept[i];
    }
    struct rebuild rebuild = rebuild_begin(tree);
    for (uint32_t i = 1; i < tree->count; i++)
        if (is_kept[i])
            keep_under(&rebuild, i, parent_target(&rebuild, i));
    rebuild_finish(&rebuild);
}

/* Returns the node with this frame on the path that ends at `node`, or the root. */
static uint32_t find_on_path(const struct tree *tree, uint32_t node, uint32_t frame)
{
    while (node != ROOT_NODE && tree->nodes[node].frame != frame)
        node = tree->nodes[node].parent;
    return node;
}

/* An inner call lies within the outer one, so it has no say in the total's marks. */
static void fold_onto(struct measures *outer, const struct measures *inner)
{
    struct measures folded = *inner;
    folded.values[METRIC_FOLDED] = 0;
    folded.marks &= (uint16_t) ~(TOTAL_MARKS | MARK_UNINSTRUMENTED);
    if (measures_know(inner, METRIC_CALLS))
        measures_record(&folded, METRIC_FOLDED, inner->values[METRIC_CALLS]);
    measures_add(outer, &folded);
}

void shape_collapse_recursion(struct tree *tree)
{
    struct rebuild rebuild = rebuild_begin(tree);
    SCOPED(map_deinit)
    struct map first_uses = {0}; /* spares the search where a frame appears for the first time */
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        uint32_t caller = parent_target(&rebuild, i);
        bool is_first = map_intern(&first_uses, node->frame, i) == i;
        rebuild.targets[i] = is_first ? ROOT_NODE : find_on_path(&rebuild.new, caller, node->frame);
        if (rebuild.targets[i] == ROOT_NODE)
            keep_under(&rebuild, i, caller);
        else
            fold_onto(&rebuild.new.nodes[rebuild.targets[i]].measures, &node->measures);
    }
    rebuild_finish(&rebuild);
}

void shape_limit_depth(struct tree *tree, struct frames *frames, uint32_t max_depth, bool keep_calls)
{
    uint32_t deeper = frames_intern_marker(frames, FRAME_OMITTED, "[deeper]");
    SCOPED_FREE uint32_t *depths = measure_depths(tree, frames);
    struct rebuild rebuild = rebuild_begin(tree);
    for (uint32_t i = 1; i < tree->count; i++) {
        if (depths[i] > max_depth)
            omit(&rebuild, frames, i, deeper, keep_calls);
        else
            keep_under(&rebuild, i, parent_target(&rebuild, i));
    }
    /* A node that took in all of its callees has a self time as certain as its total. */
    for (uint32_t i = 1; i < tree->count; i++)
        if (depths[i] > max_depth)
            measures_mark_self_like_total(&rebuild.new.nodes[rebuild.targets[i]].measures);
    rebuild_finish(&rebuild);
}

static bool is_empty(const struct measures *measures)
{
    for (uint32_t left = measures->known; left; left &= left - 1)
        if (measures->values[__builtin_ctz(left)])
            return false;
    return true;
}

/* Returns how many frames each node's inverted path has. The caller frees the array.
 *
 * In an imported stack only the leaf has a value. Spelling out the callers of all its other frames would take
 * the square of its depth, for nothing but zeros, so that is done only while it is cheap. */
static uint32_t *measure_inverted_paths(const struct tree *tree, const struct frames *frames,
                                        uint32_t max_depth)
{
    uint32_t *lengths = measure_depths(tree, frames);
    uint64_t empty_steps = 0;
    for (uint32_t i = 1; i < tree->count; i++) {
        lengths[i] = (uint32_t)least_number(lengths[i], max_depth);
        empty_steps += is_empty(&tree->nodes[i].measures) ? lengths[i] : 0;
    }
    bool is_cheap =
        empty_steps <= least_number(EMPTY_STEPS_MAX, (uint64_t)EMPTY_STEPS_A_NODE_MAX * tree->count);
    for (uint32_t i = 1; !is_cheap && i < tree->count; i++)
        if (lengths[i] && is_empty(&tree->nodes[i].measures))
            lengths[i] = 1;
    return lengths;
}

static void invert_path(struct rebuild *rebuild, uint32_t node, uint32_t heading, uint32_t length)
{
    const struct node *nodes = rebuild->old->nodes;
    uint32_t end = heading_target(rebuild, heading);
    for (uint32_t at = node; length > 0; at = nodes[at].parent, length--)
        end = tree_child(&rebuild->new, end, nodes[at].frame);

    /* Totals here are made of self times, which whole calls' durations say nothing about. */
    struct measures own = nodes[node].measures;
    own.durations = NULL;
    measures_mark_total_like_self(&own);
    measures_add(&rebuild->new.nodes[end].measures, &own);
}

static void invert_paths(struct tree *tree, const uint32_t *headings, const uint32_t *lengths)
{
    struct rebuild rebuild = rebuild_begin(tree);
    for (uint32_t i = 1; i < tree->count; i++)
        if (lengths[i])
            invert_path(&rebuild, i, headings[i], lengths[i]);
    rebuild_finish(&rebuild);
}

enum inversion shape_invert(struct tree *tree, const struct frames *frames, uint32_t max_depth,
                            const struct inversion_needs *needs)
{
    SCOPED_FREE uint32_t *headings = find_headings(tree, frames);
    SCOPED_FREE uint32_t *lengths = measure_inverted_paths(tree, frames, max_depth);
    enum inversion outcome = survey_inversion(tree, headings, lengths, needs);
    if (outcome != INVERSION_TOO_LARGE)
        invert_paths(tree, headings, lengths);
    return outcome;
}

void shape_invert_like(struct tree *tree, const struct frames *frames, const struct tree *guide)
{
    const struct node *nodes = tree->nodes;
    SCOPED_FREE uint32_t *headings = find_headings(tree, frames);
    SCOPED_FREE uint32_t *lengths = measure_inverted_paths(tree, frames, UINT32_MAX);
    SCOPED_FREE uint32_t *starts = allocate(tree->count, sizeof(*starts)); /* the headings in the guide */
    for (uint32_t i = 1; i < tree->count; i++) {
        if (headings[i] == i)
            starts[i] = tree_find_child(guide, starts[nodes[i].parent], nodes[i].frame);
        uint32_t length = 0;
        for (uint32_t at = i, end = starts[headings[i]];
             length < lengths[i] && (end = tree_find_child(guide, end, nodes[at].frame)) != ROOT_NODE;
             at = nodes[at].parent)
            length++;
        lengths[i] = length;
    }
    invert_paths(tree, headings, lengths);
}
