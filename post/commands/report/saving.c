#include "post/commands/report/saving.h"

#include "post/commands/report/shaping.h"
#include "post/support/numbers.h"

#include <stdlib.h>

bool saving_begin(struct report *report, size_t file_count)
{
    /* A join gives a thread's times to one of the counted runs, so those mean nothing apart. */
    size_t apart_max = report->inputs->times_from.count    ? 1
                       : report->options->write.by_process ? SIZE_MAX
                                                           : RUNS_APART_MAX;
    keeper_init(&report->keeper, report->profile, apart_max);
    return keeper_expect(&report->keeper, file_count);
}

/* Finds the thread's part that a heading of a joined tree stands for. */
struct part_index {
    struct map by_identity;
    struct thread **parts;
    size_t capacity;
    struct thread *unheaded; /* that of truncated calls, whose paths have no heading */
};

static void index_part(struct part_index *index, struct thread *part)
{
    uint32_t next = (uint32_t)index->by_identity.count;
    tree_init(&part->tree);
    part->sample_ns = 0;
    index->parts = grow(index->parts, &index->capacity, next + 1, sizeof(struct thread *));
    index->parts[next] = part;
    if (part->thread_count)
        map_intern(&index->by_identity, thread_identity(part), next);
    else
        index->unheaded = part;
}

/* A timed thread joins the counted run if one of its parts has no counterpart there. */
static void adopt_unpaired(struct profile *profile, const struct thread *thread)
{
    bool has_unpaired = false;
    for (const struct thread *part = thread; part; part = thread_next_part(part))
        has_unpaired |= part->selected && !part->counterpart;
    for (const struct thread *part = thread; has_unpaired && part; part = thread_next_part(part)) {
        struct thread *copy = profile_add_thread(profile, profile->runs, NULL, 0);
        tree_deinit(&copy->tree);
        *copy = *part;
        copy->next = NULL;
        copy->timeline = NULL;
        copy->lock_uses = NULL;
        copy->selected &= !part->counterpart;
    }
}

/* Gives the paths under each heading back to the part that it stands for. */
static void split_among_threads(struct profile *profile, const struct tree *joined)
{
    struct part_index index = {0};
    FOR_EACH_THREAD (run, thread, profile->times.runs)
        if (!thread->labels)
            adopt_unpaired(profile, thread);
    FOR_EACH_THREAD (run, part, profile->runs)
        if (part->selected)
            index_part(&index, part);

    SCOPED_FREE struct thread **owners = allocate(joined->count, sizeof(struct thread *));
    SCOPED_FREE uint32_t *targets = allocate(joined->count, sizeof(*targets));
    owners[ROOT_NODE] = index.unheaded;
    for (uint32_t i = 1; i < joined->count; i++) {
        const struct node *node = &joined->nodes[i];
        const struct frame *frame = &profile->frames.items[node->frame];
        uint32_t part = frame->kind == FRAME_THREAD ? map_find(&index.by_identity, frame->id) : MAP_ABSENT;
        owners[i] = index.parts && part != MAP_ABSENT ? index.parts[part] : owners[node->parent];
        if (frame->kind == FRAME_THREAD || !owners[i])
            continue;
        targets[i] = tree_child(&owners[i]->tree, targets[node->parent], node->frame);
        measures_add(&owners[i]->tree.nodes[targets[i]].measures, &node->measures);
    }
    free(index.parts);
    map_deinit(&index.by_identity);
}

static void keep_joined(struct keeper *keeper, const struct tree *joined)
{
    struct profile *profile = keeper->profile;
    split_among_threads(profile, joined);
    uint64_t duration_ns = 0;
    bool end_unknown = false;
    for (const struct run *run = profile->times.runs; run; run = run->next) {
        saturating_add_to(&duration_ns, run->duration_ns);
        end_unknown |= run->end_unknown;
    }
    for (const struct run *run = profile->runs; run; run = run->next) {
        struct run facts = *run;
        facts.duration_ns = run == profile->runs ? scale_number(duration_ns, profile->times.scale) : 0;
        facts.end_unknown = end_unknown;
        facts.knows_overhead = false;
        facts.saved.preemption_by_samples = profile->times.preemption_by_samples;
        keeper_add(keeper, &facts);
    }
}

void saving_end_reading(struct report *report)
{
    struct profile *profile = report->profile;
    if (report->inputs->times_from.count)
        keep_joined(&report->keeper, &report->tree);
    keeper_finish(&report->keeper);
    report->input_notice_count = profile->notice_count;
    if (report->keeper.is_merging)
        profile_notice(
            profile, NOTICE_HINT,
            "the runs are saved as their sum, without timelines or the spread that diff can use. "
            "Up to %d stay apart, and any number with --by-process, unless --times-from joins them.",
            RUNS_APART_MAX);
}

/* Moving a line's time to a function must not pass on the marks that every sampled line has. */
static void swap_line_marks(struct tree *tree, const struct frames *frames, uint16_t *marks)
{
    uint16_t now = *marks;
    *marks = 0;
    for (uint32_t i = 1; i < tree->count; i++) {
        if (frames->items[tree->nodes[i].frame].kind == FRAME_LINE &&
            !tree->nodes[i].measures.values[METRIC_BLOCKED_NS]) {
            *marks |= tree->nodes[i].measures.marks;
            tree->nodes[i].measures.marks = now;
        }
    }
}

/* Returns, for each path of a thread's timeline, whether its calls are in the selection. */
static bool *choose_paths(const struct shaping *shaping, const struct thread *thread)
{
    SCOPED(map_deinit) struct map selected = {0};
    for (const struct thread *part = thread; part; part = thread_next_part(part))
        if (part->selected)
            map_add(&selected, (uintptr_t)part->labels);
    const struct timeline *timeline = thread->timeline;
    bool *chosen = allocate(timeline->path_count, sizeof(*chosen));
    SCOPED_FREE bool *in_focus = allocate(timeline->path_count, sizeof(*in_focus));
    SCOPED_FREE uint32_t *depths = allocate(timeline->path_count, sizeof(*depths));
    SCOPED_FREE bool *in_folder = allocate(timeline->path_count, sizeof(*in_folder));
    in_focus[0] = !shaping->focused;
    in_folder[0] = !shaping->in_folder;
    chosen[0] = in_focus[0] && in_folder[0];
    for (uint32_t i = 1; i < timeline->path_count; i++) {
        const struct timeline_path *path = &timeline->paths[i];
        in_focus[i] = in_focus[path->parent] || (shaping->focused && shaping->focused[path->frame]);
        in_folder[i] =
            in_folder[path->parent] || (in_focus[i] && shaping->in_folder && shaping->in_folder[path->frame]);
        bool is_outside = !in_folder[i] || (shaping->outside_folder && shaping->outside_folder[path->frame]);
        bool is_shown = in_focus[i] && !is_outside && !(shaping->hidden && shaping->hidden[path->frame]);
        depths[i] = depths[path->parent] + is_shown;
        chosen[i] =
            is_shown && depths[i] <= shaping->max_depth && map_has(&selected, (uintptr_t)path->labels);
    }
    return chosen;
}

static void narrow_timeline(struct timeline *timeline, const bool *chosen)
{
    size_t kept = 0;
    for (size_t i = 0; timeline->events && i < timeline->event_count; i++) {
        const struct event *event = &timeline->events[i];
        if (event->kind == EVENT_MARK || event->kind == EVENT_PAUSED || chosen[event->subject])
            timeline->events[kept++] = *event;
    }
    timeline->event_count = kept;
    kept = 0;
    for (size_t i = 0; i < timeline->slowest_count; i++)
        if (chosen[timeline->slowest[i].path])
            timeline->slowest[kept++] = timeline->slowest[i];
    timeline->slowest_count = kept;
    for (uint32_t i = 1; i < timeline->path_count; i++) {
        if (chosen[i])
            continue;
        timeline->untimed_calls -= least_number(timeline->untimed_calls, timeline->paths[i].untimed_calls);
        timeline->paths[i].untimed_calls = 0;
        if (timeline->unlisted_ns)
            timeline->unlisted_ns[i] = 0;
        if (timeline->unexplained)
            timeline->unexplained[i] = (struct figures){0};
    }
}

static void shape_saved_tree(const struct shaping *shaping, struct tree *tree)
{
    uint16_t line_marks = 0;
    swap_line_marks(tree, &shaping->profile->frames, &line_marks);
    shaping_apply(shaping, tree);
    swap_line_marks(tree, &shaping->profile->frames, &line_marks);
}

static void shape_part(const struct shaping *shaping, struct thread *part)
{
    shape_saved_tree(shaping, &part->tree);
    if (part->site_tree.count)
        shape_saved_tree(shaping, &part->site_tree);
    if (!part->timeline)
        return;
    SCOPED_FREE bool *chosen = choose_paths(shaping, part);
    narrow_timeline(part->timeline, chosen);
}

static const char *describe_selection(struct arena *arena, const struct run *run,
                                      const struct options *options)
{
    const char *selection = run->saved.selection;
    for (size_t i = 0; i < options->inputs.times_from.count; i++)
        selection = arena_join(arena, selection, " ",
                               arena_print(arena, "--times-from %s", options->inputs.times_from.items[i]));
    return options->view.selection ? arena_join(arena, selection, " ", options->view.selection) : selection;
}

void saving_shape(struct report *report)
{
    SCOPED(shaping_deinit) struct shaping shaping;
    shaping_init(&shaping, report->profile, report->options, report->view.settings.weight);
    for (struct run *run = report->keeper.runs; run; run = run->next) {
        for (struct thread *part = run->threads; part; part = part->next)
            shape_part(&shaping, part);
        run->saved.raw_times = report->options->view.raw_times;
        run->saved.selection = describe_selection(&report->profile->arena, run, report->options);
    }
    if (report->options->given & OPTION_ARGUMENTS)
        runs_reveal_arguments(&report->profile->arena, report->keeper.runs);
}

struct profile saving_result(const struct report *report)
{
    return (struct profile){
        .frames = report->profile->frames,
        .runs = report->keeper.runs,
        .last_run = report->keeper.last_run,
        .run_count = report->keeper.run_count,
        .notices = report->profile->notices,
        .notice_count = report->input_notice_count,
    };
}
