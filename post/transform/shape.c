#include "post/transform/shape.h"

#include "post/support/numbers.h"

#include <stdlib.h>

#define DROPPED UINT32_MAX

enum {
    INVERTED_NODES_MAX = 16 * 1000 * 1000,
    INVERTED_STEPS_MAX = 200 * 1000 * 1000,
    UNCUT_NODES_MAX = 300 * 1000, /* so few are kept whole, for outputs to count them */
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
    into->marks |= from->marks & SELF_MARKS;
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
    const struct measures *measures = &rebuild->old->nodes[node].measures;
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
    uint32_t *headings = find_headings(tree, frames);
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
    free(headings);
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
    map_deinit(&first_uses);
    rebuild_finish(&rebuild);
}

void shape_limit_depth(struct tree *tree, struct frames *frames, uint32_t max_depth, bool keep_calls)
{
    uint32_t deeper = frames_intern_marker(frames, FRAME_OMITTED, "[deeper]");
    uint32_t *depths = measure_depths(tree, frames);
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
    free(depths);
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

/* An inverted tree can have the square of its tree's nodes, so it is surveyed before it is built. A walker
 * goes from each node up through its callers. Walkers that have passed the same frames are a group, which
 * stands for one inverted node. Taking the heaviest group first finds the nodes in the order in which writers
 * rank them, with no more memory than the walkers need. */
struct walker {
    uint32_t origin;
    uint32_t next; /* the node whose frame it passes next */
    uint32_t key;  /* what decides its next group */
};

struct group {
    uint64_t weight;
    uint32_t depth;
    uint32_t first, count; /* of the walkers */
};

struct survey {
    const struct tree *tree;
    const struct inversion_needs *needs;
    uint32_t *lengths;
    struct walker *walkers;
    struct group *queue; /* a binary heap */
    size_t queued;
    uint64_t steps, node_count;
};

static bool ranks_before(const struct group *a, const struct group *b)
{
    return a->weight != b->weight ? a->weight > b->weight : a->depth < b->depth;
}

static void enqueue(struct survey *survey, struct group group)
{
    size_t at = survey->queued++;
    for (; at && ranks_before(&group, &survey->queue[(at - 1) / 2]); at = (at - 1) / 2)
        survey->queue[at] = survey->queue[(at - 1) / 2];
    survey->queue[at] = group;
}

static struct group dequeue(struct survey *survey)
{
    struct group *queue = survey->queue;
    struct group first = queue[0], last = queue[--survey->queued];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < survey->queued; at = child) {
        child += child + 1 < survey->queued && ranks_before(&queue[child + 1], &queue[child]);
        if (!ranks_before(&queue[child], &last))
            break;
        queue[at] = queue[child];
    }
    queue[at] = last;
    return first;
}

static int compare_walkers(const void *left, const void *right)
{
    return compare_numbers(((const struct walker *)left)->key, ((const struct walker *)right)->key);
}

/* Queues a group at `depth` for each key among `count` walkers. */
static void divide(struct survey *survey, uint32_t first, uint32_t count, uint32_t depth)
{
    struct walker *walkers = survey->walkers + first;
    uint32_t alike = 1;
    while (alike < count && walkers[alike].key == walkers[0].key)
        alike++;
    if (alike < count)
        qsort(walkers, count, sizeof(*walkers), compare_walkers);
    for (uint32_t i = 0; i < count;) {
        struct group group = {.depth = depth, .first = first + i};
        for (uint32_t key = walkers[i].key; i < count && walkers[i].key == key; i++, group.count++)
            group.weight = saturating_add(
                group.weight, survey->tree->nodes[walkers[i].origin].measures.values[survey->needs->metric]);
        enqueue(survey, group);
        survey->node_count++;
    }
    survey->steps += count;
}

static void follow_callers(struct survey *survey, struct group group)
{
    struct walker *walkers = survey->walkers + group.first;
    if (group.count == 1 && !survey->needs->path_count) {
        survey->node_count += survey->lengths[walkers->origin] - group.depth;
        return;
    }
    uint32_t going = 0;
    for (uint32_t i = 0; i < group.count; i++) {
        const struct node *next = &survey->tree->nodes[walkers[i].next];
        if (survey->lengths[walkers[i].origin] > group.depth)
            walkers[going++] = (struct walker){walkers[i].origin, next->parent, next->frame};
    }
    divide(survey, group.first, going, group.depth + 1);
}

/* Ends the paths of a group where it stands. Returns whether any of them went further. */
static bool stop(struct survey *survey, struct group group)
{
    bool is_cut = false;
    for (uint32_t i = group.first; i < group.first + group.count; i++) {
        uint32_t *length = &survey->lengths[survey->walkers[i].origin];
        is_cut |= *length > group.depth;
        *length = group.depth;
    }
    return is_cut;
}

/* Shortens the paths to what is needed. Groups that rank alike are treated alike, since a writer breaks
 * their tie by name. */
static enum inversion run_survey(struct survey *survey, uint64_t most_nodes)
{
    const struct inversion_needs *needs = survey->needs;
    enum inversion outcome = INVERSION_WHOLE;
    struct group last = {0};
    for (uint64_t followed = 0; survey->queued;) {
        struct group group = dequeue(survey);
        bool is_late = needs->path_count && followed >= needs->path_count && ranks_before(&last, &group);
        if (group.depth && needs->skips_weightless && !group.weight) {
            stop(survey, group);
        } else if (group.depth && is_late) {
            outcome = stop(survey, group) ? INVERSION_CUT : outcome;
        } else {
            follow_callers(survey, group);
            followed += group.depth > 0;
            last = is_late ? last : group;
        }
        if (survey->steps > INVERTED_STEPS_MAX || survey->node_count > most_nodes)
            return INVERSION_TOO_LARGE;
    }
    return outcome;
}

static enum inversion survey_inversion(const struct tree *tree, const uint32_t *headings, uint32_t *lengths,
                                       const struct inversion_needs *needs, uint64_t most_nodes)
{
    uint64_t all_steps = 0;
    for (uint32_t i = 1; i < tree->count; i++)
        all_steps += lengths[i];
    if (all_steps > INVERTED_STEPS_MAX && !needs->path_count && !needs->skips_weightless)
        return INVERSION_TOO_LARGE;

    struct survey survey = {.tree = tree,
                            .needs = needs,
                            .walkers = allocate(tree->count, sizeof(struct walker)),
                            .queue = allocate(tree->count, sizeof(struct group))};
    survey.lengths = lengths;
    uint32_t count = 0;
    for (uint32_t i = 1; i < tree->count; i++)
        if (lengths[i])
            survey.walkers[count++] = (struct walker){.origin = i, .next = i, .key = headings[i]};
    divide(&survey, 0, count, 0);
    enum inversion outcome = run_survey(&survey, most_nodes);
    free(survey.queue);
    free(survey.walkers);
    return outcome;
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

enum inversion shape_invert_as_needed(struct tree *tree, const struct frames *frames, uint32_t max_depth,
                                      const struct inversion_needs *needs)
{
    uint32_t *headings = find_headings(tree, frames);
    uint32_t *lengths = measure_inverted_paths(tree, frames, max_depth);
    struct inversion_needs uncut = {.metric = needs->metric, .skips_weightless = needs->skips_weightless};
    enum inversion outcome = survey_inversion(tree, headings, lengths, &uncut,
                                              needs->path_count ? UNCUT_NODES_MAX : INVERTED_NODES_MAX);
    if (outcome == INVERSION_TOO_LARGE && needs->path_count)
        outcome = survey_inversion(tree, headings, lengths, needs, INVERTED_NODES_MAX);
    if (outcome != INVERSION_TOO_LARGE) {
        struct rebuild rebuild = rebuild_begin(tree);
        for (uint32_t i = 1; i < tree->count; i++)
            if (lengths[i])
                invert_path(&rebuild, i, headings[i], lengths[i]);
        rebuild_finish(&rebuild);
    }
    free(lengths);
    free(headings);
    return outcome;
}

bool shape_invert(struct tree *tree, const struct frames *frames, uint32_t max_depth)
{
    return shape_invert_as_needed(tree, frames, max_depth, &(struct inversion_needs){0}) == INVERSION_WHOLE;
}
