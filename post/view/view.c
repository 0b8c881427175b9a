#include "post/view/view.h"

#include "post/model/names.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"

#include <stdlib.h>
#include <string.h>

static void choose_names(struct view *view)
{
    const struct frames *frames = &view->profile->frames;
    view->names = arena_allocate(&view->arena, frames->count, sizeof(*view->names));
    for (uint32_t i = 0; i < frames->count; i++) {
        const struct frame *frame = &frames->items[i];
        view->names[i] = view->settings.name_style == NAMES_FULL ? frame->full_name : frame->name;
        if (view->settings.name_style == NAMES_SHORT &&
            (frame->kind == FRAME_FUNCTION || frame->kind == FRAME_LINE))
            view->names[i] = shorten_name(&view->arena, frame->name);
    }
}

static int compare_frames(const void *left, const void *right, void *context)
{
    const struct view *view = context;
    const struct frame *frames = view->profile->frames.items;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = strcmp(view->names[a], view->names[b]);
    return order ? order : compare_numbers(frames[a].id, frames[b].id);
}

/* Lists the nodes in the order of their frames' names, by a counting sort. The caller frees the list. */
static uint32_t *list_by_name(struct view *view, const struct tree *tree)
{
    uint32_t frame_count = view->profile->frames.count;
    SCOPED_FREE uint32_t *frames = allocate(frame_count, sizeof(*frames));
    for (uint32_t i = 0; i < frame_count; i++)
        frames[i] = i;
    qsort_r(frames, frame_count, sizeof(*frames), compare_frames, view);

    SCOPED_FREE uint32_t *starts = allocate(frame_count, sizeof(*starts));
    for (uint32_t i = 0; i < tree->count; i++)
        starts[tree->nodes[i].frame]++;
    for (uint32_t i = 0, start = 0; i < frame_count; i++) {
        uint32_t uses = starts[frames[i]];
        starts[frames[i]] = start;
        start += uses;
    }

    uint32_t *list = allocate(tree->count, sizeof(*list));
    for (uint32_t i = 0; i < tree->count; i++)
        list[starts[tree->nodes[i].frame]++] = i;
    return list;
}

/* Returns each node's index in depth-first order. The caller frees the array. */
static uint32_t *number_depth_first(struct view *view, const struct tree *tree)
{
    SCOPED_FREE uint32_t *descendants = allocate(tree->count, sizeof(*descendants));
    for (uint32_t i = tree->count - 1; i > 0; i--)
        descendants[tree->nodes[i].parent] += descendants[i] + 1;

    /* A node follows its parent and the subtrees of its earlier siblings. */
    SCOPED_FREE uint32_t *by_name = list_by_name(view, tree);
    SCOPED_FREE uint32_t *placed_below = allocate(tree->count, sizeof(*placed_below));
    uint32_t *numbers = allocate(tree->count, sizeof(*numbers));
    for (uint32_t i = 0; i < tree->count; i++) {
        uint32_t node = by_name[i];
        if (node == ROOT_NODE)
            continue;
        numbers[node] = 1 + placed_below[tree->nodes[node].parent];
        placed_below[tree->nodes[node].parent] += descendants[node] + 1;
    }
    for (uint32_t i = 1; i < tree->count; i++)
        numbers[i] += numbers[tree->nodes[i].parent];

    return numbers;
}

/* Puts each node at its number, in place: the nodes are most of a large report's memory. */
static void move_nodes(struct node *nodes, const uint32_t *numbers, uint32_t count)
{
    SCOPED_FREE uint32_t *sources = allocate(count, sizeof(*sources));
    for (uint32_t i = 0; i < count; i++)
        sources[numbers[i]] = i;
    for (uint32_t first = 0; first < count; first++) {
        if (sources[first] == first)
            continue;
        struct node displaced = nodes[first];
        uint32_t gap = first;
        for (uint32_t source; (source = sources[gap]) != first; gap = source) {
            nodes[gap] = nodes[source];
            sources[gap] = gap;
        }
        nodes[gap] = displaced;
        sources[gap] = gap;
    }
}

static void take_nodes(struct view *view, struct tree *tree)
{
    SCOPED_FREE uint32_t *numbers = number_depth_first(view, tree);
    view->node_count = tree->count;
    view->nodes = tree_take_nodes(tree);
    for (uint32_t i = 0; i < view->node_count; i++)
        view->nodes[i].parent = numbers[view->nodes[i].parent];
    move_nodes(view->nodes, numbers, view->node_count);
}

static void place_nodes(struct view *view)
{
    for (uint32_t i = 0; i < view->node_count; i++) {
        const struct measures *measures = &view->nodes[i].measures;
        uint32_t depth = i == ROOT_NODE ? 0 : view->places[view->nodes[i].parent].depth + 1;
        view->places[i] = (struct place){
            .total_weight = view_self_weight(view, i),
            .known = measures->known,
            .marks = measures->marks,
            .end = i + 1,
            .depth = depth,
            .estimated = measures->marks & MARK_TOTAL_ESTIMATED,
            .sampled = measures->marks & MARK_TOTAL_SAMPLED,
        };
        for (uint32_t left = measures->known; left; left &= left - 1) {
            int metric = __builtin_ctz(left);
            if (!view->totals[metric] && measures->values[metric])
                view->totals[metric] = allocate(view->node_count, sizeof(uint64_t));
            if (view->totals[metric])
                view->totals[metric][i] = measures->values[metric];
        }
        if (depth > view->max_depth)
            view->max_depth = depth;
    }
}

static void add_up(struct view *view)
{
    for (uint32_t i = view->node_count - 1; i > 0; i--) {
        const struct place *child = &view->places[i];
        uint32_t above = view->nodes[i].parent;
        struct place *parent = &view->places[above];
        saturating_add_to(&parent->total_weight, child->total_weight);
        parent->known |= child->known;
        parent->marks |= child->marks;
        for (uint32_t left = child->known; left; left &= left - 1) {
            uint64_t *totals = view->totals[__builtin_ctz(left)];
            if (totals)
                saturating_add_to(&totals[above], totals[i]);
        }
        if (child->end > parent->end)
            parent->end = child->end;
        /* A call that was timed has a measured total, however that is divided among its callees. */
        if (view->settings.inverted || !frame_is_function(view_frame(view, above))) {
            parent->estimated |= child->estimated;
            parent->sampled |= child->sampled;
        }
    }
}

static void note_labels(struct view *view)
{
    if (!view_has_kind(view, FRAME_LABEL))
        return;
    const char **labels = view->labels = arena_allocate(&view->arena, view->node_count, sizeof(*labels));
    SCOPED(map_deinit) struct map firsts = {0};
    for (uint32_t i = 1; i < view->node_count; i++) {
        labels[i] = labels[view->nodes[i].parent];
        if (view_frame(view, i)->kind != FRAME_LABEL)
            continue;
        labels[i] = arena_join(&view->arena, labels[i], ", ", view_name(view, i));
        labels[i] = labels[map_intern(&firsts, hash_text(labels[i], 0), i)];
    }
}

static struct summary summarize(const struct profile *profile)
{
    struct summary summary = {.is_imported = profile->runs != NULL};
    for (const struct run *run = profile_timed_runs(profile); run; run = run->next) {
        saturating_add_to(&summary.duration_ns, run->duration_ns);
        summary.end_unknown |= run->end_unknown;
        saturating_add_to(&summary.paused_ns, run->paused_ns);
        summary.knows_overhead |= run->knows_overhead && !run->sampling.without_hooks;
        saturating_add_to(&summary.overhead_ns, run->overhead_ns);
    }
    if (profile->times.runs)
        summary.duration_ns = scale_number(summary.duration_ns, profile->times.scale);
    for (const struct run *run = profile->runs; run; run = run->next) {
        summary.is_imported &= run->is_imported;
        saturating_add_to(&summary.truncated_calls, run->truncated_calls);
        saturating_add_to(&summary.lost_calls, run->lost_calls);
        for (const struct thread *thread = run->threads; thread; thread = thread->next) {
            struct measures sums;
            if (thread_selected_sums(thread, &sums)) {
                summary.thread_count += thread_is_known(run, thread) ? thread->thread_count : 0;
                summary.may_have_fewer_threads |= run->history.is_range && thread->thread_count > 1;
                saturating_add_to(&summary.calls, sums.values[METRIC_CALLS]);
            }
        }
    }
    return summary;
}

void view_init(struct view *view, const struct profile *profile, struct tree *tree,
               const struct view_settings *settings)
{
    *view = (struct view){.profile = profile, .settings = *settings, .summary = summarize(profile)};
    view->heaps = heaps_merge(&view->arena, profile->runs);
    choose_names(view);
    take_nodes(view, tree);
    view->places = allocate(view->node_count, sizeof(*view->places));
    note_labels(view);
    place_nodes(view);
    add_up(view);
    view->sums = view_total(view, ROOT_NODE);
}

void view_deinit(struct view *view)
{
    for (uint32_t i = 0; i < view->node_count; i++)
        measures_deinit(&view->nodes[i].measures);
    free(view->nodes);
    free(view->places);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        free(view->totals[metric]);
    arena_deinit(&view->arena);
}

struct measures view_total(const struct view *view, uint32_t node)
{
    struct measures total = {.known = view->places[node].known, .marks = view->places[node].marks};
    for (uint32_t left = total.known; left; left &= left - 1) {
        enum metric metric = (enum metric)__builtin_ctz(left);
        total.values[metric] = view_total_value(view, node, metric);
    }
    return total;
}

bool view_is_open_ended(const struct view *view, enum metric metric)
{
    /* A thread that was in no recorded call has no path to bear the mark. */
    return metric >= METRIC_SELF_NS && metric <= METRIC_PREEMPTED_NS &&
           (view->sums.marks & MARK_LAST_SEEN || (view->summary.end_unknown && !view->settings.selection));
}

bool view_has_kind(const struct view *view, enum frame_kind kind)
{
    /* The frames are far fewer than the nodes, and most profiles have no lines, zones or labels. */
    const struct frames *frames = &view->profile->frames;
    bool may_have = false;
    for (uint32_t i = 0; i < frames->count && !may_have; i++)
        may_have = frames->items[i].kind == kind;
    for (uint32_t i = 0; may_have && i < view->node_count; i++)
        if (view_frame(view, i)->kind == kind)
            return true;
    return false;
}

bool view_shows_wait(const struct view *view, enum metric metric)
{
    static const double least_share = 0.01;
    uint64_t ns = view_sum(view, metric);
    return view->settings.weight->metric == metric ||
           (ns && (double)ns >= least_share * (double)view_sum(view, METRIC_SELF_NS));
}

bool view_is_top(const struct view *view, uint32_t node)
{
    return view_is_above_calls(view, view->nodes[node].parent);
}

bool view_is_line_of_parent(const struct view *view, uint32_t node)
{
    return view_frame(view, node)->kind == FRAME_LINE &&
           frame_is_function(view_frame(view, view->nodes[node].parent));
}

uint32_t view_line_in_parent(const struct view *view, uint32_t node)
{
    const struct frame *line = view_frame(view, node);
    const struct frames *frames = &view->profile->frames;
    const struct frame *parent =
        &frames->items[frames_without_site(frames, view->nodes[view->nodes[node].parent].frame)];
    if (line->function_id && line->function_id != parent->id)
        return 0;
    const char *file = parent->file;
    return !file || !line->file || strcmp(file, line->file) == 0 ? line->line : 0;
}

/* What is known of the node's own function there. In an inverted view, only a top node tells of that. */
static struct measures own_measures(const struct view *view, uint32_t node)
{
    if (!frame_is_function(view_frame(view, node)) || (view->settings.inverted && !view_is_top(view, node)))
        return (struct measures){0};
    return view->settings.inverted ? view_total(view, node) : view->nodes[node].measures;
}

bool view_uninstrumented(const struct view *view, uint32_t node)
{
    const struct measures own = own_measures(view, node);
    return view_knows(view, METRIC_CALLS) && measures_uninstrumented(&own);
}

bool view_calls(const struct view *view, uint32_t node, uint64_t *calls)
{
    const struct measures own = own_measures(view, node);
    *calls = own.values[measures_count_metric(&own)];
    return measures_know(&own, measures_count_metric(&own));
}
