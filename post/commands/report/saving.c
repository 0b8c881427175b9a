#include "post/commands/report/saving.h"

#include "post/commands/report/prepare.h"
#include "post/support/numbers.h"
#include "post/transform/shape.h"

#include <stdlib.h>

static void keep_run(const struct run *run, void *keeper)
{
    keeper_add(keeper, run);
}

void saving_init(struct saving *saving, struct profile *profile, struct options *options)
{
    /* A join gives a thread's times to one of the counted runs, so those mean nothing apart. */
    bool joins = options->times_inputs.count > 0;
    *saving = (struct saving){0};
    keeper_init(&saving->keeper, profile, joins ? 1 : options->write.by_process ? SIZE_MAX : RUNS_APART_MAX);
    options->saving = saving;
    options->threads.observe = keep_run;
    options->threads.observer = &saving->keeper;
    options->threads.keep_each = joins;
}

void saving_deinit(struct saving *saving, struct options *options)
{
    options->saving = NULL;
    options->threads.observe = NULL;
    options->threads.observer = NULL;
    options->write.to_save = NULL;
    keeper_deinit(&saving->keeper);
}

/* Gives the paths under each heading of a joined tree back to the part that it stands for. */
struct dealing {
    struct map by_identity;
    struct thread **parts;
    size_t capacity;
    struct thread *unheaded; /* for truncated calls */
};

static void offer_part(struct dealing *dealing, struct thread *part)
{
    uint32_t next = (uint32_t)dealing->by_identity.count;
    tree_init(&part->tree);
    part->sample_ns = 0;
    dealing->parts = grow(dealing->parts, &dealing->capacity, next + 1, sizeof(struct thread *));
    dealing->parts[next] = part;
    if (part->thread_count)
        map_intern(&dealing->by_identity, thread_identity(part), next);
    else
        dealing->unheaded = part;
}

/* A timed thread joins the counted run if one of its parts has no counterpart there. */
static void adopt_strays(struct profile *profile, const struct thread *thread)
{
    bool has_stray = false;
    for (const struct thread *part = thread; part; part = thread_next_part(part))
        has_stray |= part->selected && !part->counterpart;
    for (const struct thread *part = thread; has_stray && part; part = thread_next_part(part)) {
        struct thread *copy = profile_add_thread(profile, profile->runs, NULL, 0);
        tree_deinit(&copy->tree);
        *copy = *part;
        copy->next = NULL;
        copy->timeline = NULL;
        copy->selected &= !part->counterpart;
    }
}

static void deal_out(struct profile *profile, const struct tree *joined)
{
    struct dealing dealing = {0};
    for (const struct run *run = profile->times.runs; run; run = run->next)
        for (const struct thread *thread = run->threads; thread; thread = thread->next)
            if (!thread->labels)
                adopt_strays(profile, thread);
    for (const struct run *run = profile->runs; run; run = run->next)
        for (struct thread *part = run->threads; part; part = part->next)
            if (part->selected)
                offer_part(&dealing, part);

    struct thread **owners = allocate(joined->count, sizeof(struct thread *));
    uint32_t *targets = allocate(joined->count, sizeof(*targets));
    owners[ROOT_NODE] = dealing.unheaded;
    for (uint32_t i = 1; i < joined->count; i++) {
        const struct node *node = &joined->nodes[i];
        const struct frame *frame = &profile->frames.items[node->frame];
        uint32_t part = frame->kind == FRAME_THREAD ? map_find(&dealing.by_identity, frame->id) : MAP_ABSENT;
        owners[i] = dealing.parts && part != MAP_ABSENT ? dealing.parts[part] : owners[node->parent];
        if (frame->kind == FRAME_THREAD || !owners[i])
            continue;
        targets[i] = tree_child(&owners[i]->tree, targets[node->parent], node->frame);
        measures_add(&owners[i]->tree.nodes[targets[i]].measures, &node->measures);
    }
    free(targets);
    free(owners);
    free(dealing.parts);
    map_deinit(&dealing.by_identity);
}

static void keep_joined(struct keeper *keeper, const struct tree *joined)
{
    struct profile *profile = keeper->profile;
    deal_out(profile, joined);
    uint64_t duration_ns = 0;
    bool end_unknown = false;
    for (const struct run *run = profile->times.runs; run; run = run->next) {
        duration_ns = saturating_add(duration_ns, run->duration_ns);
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

void saving_end_reading(struct saving *saving, const struct tree *tree, const struct options *options)
{
    struct profile *profile = saving->keeper.profile;
    if (options->times_inputs.count)
        keep_joined(&saving->keeper, tree);
    keeper_finish(&saving->keeper);
    saving->notice_count = profile->notice_count;
    if (saving->keeper.is_merging)
        profile_notice(
            profile, NOTICE_HINT,
            "the runs are saved as their sum, without timelines or the spread that diff can use. "
            "Up to %d stay apart, and any number with --by-process, unless --times-from joins them.",
            RUNS_APART_MAX);
}

struct shaping {
    const struct options *options;
    struct frames *frames;
    bool *focused, *hidden; /* for each frame; NULL without the option */
    bool keep_calls;
};

/* Moving a line's time to a function must not pass on the marks that every line has. */
static void swap_line_marks(struct tree *tree, const struct frames *frames, uint16_t *marks)
{
    uint16_t now = *marks;
    *marks = 0;
    for (uint32_t i = 1; i < tree->count; i++) {
        if (frames->items[tree->nodes[i].frame].kind == FRAME_LINE) {
            *marks |= tree->nodes[i].measures.marks;
            tree->nodes[i].measures.marks = now;
        }
    }
}

static void shape_part(const struct shaping *shaping, struct tree *tree)
{
    uint16_t line_marks = 0;
    swap_line_marks(tree, shaping->frames, &line_marks);
    if (shaping->focused)
        shape_focus(tree, shaping->frames, shaping->focused);
    if (shaping->hidden)
        shape_hide(tree, shaping->frames, shaping->hidden, shaping->keep_calls);
    if (shaping->options->collapse_recursion)
        shape_collapse_recursion(tree);
    if (shaping->options->max_depth != UINT32_MAX)
        shape_limit_depth(tree, shaping->frames, shaping->options->max_depth, shaping->keep_calls);
    swap_line_marks(tree, shaping->frames, &line_marks);
}

/* Returns, for each path of a thread's timeline, whether its calls are in the selection. */
static bool *choose_paths(const struct shaping *shaping, const struct thread *thread)
{
    struct map selected = {0};
    for (const struct thread *part = thread; part; part = thread_next_part(part))
        if (part->selected)
            map_intern(&selected, (uintptr_t)part->labels, 0);
    const struct timeline *timeline = thread->timeline;
    bool *chosen = allocate(timeline->path_count, sizeof(*chosen));
    bool *in_focus = allocate(timeline->path_count, sizeof(*in_focus));
    uint32_t *depths = allocate(timeline->path_count, sizeof(*depths));
    chosen[0] = in_focus[0] = !shaping->focused;
    for (uint32_t i = 1; i < timeline->path_count; i++) {
        const struct timeline_path *path = &timeline->paths[i];
        in_focus[i] = in_focus[path->parent] || (shaping->focused && shaping->focused[path->frame]);
        bool is_shown = in_focus[i] && !(shaping->hidden && shaping->hidden[path->frame]);
        depths[i] = depths[path->parent] + is_shown;
        chosen[i] = is_shown && depths[i] <= shaping->options->max_depth &&
                    map_find(&selected, (uintptr_t)path->labels) != MAP_ABSENT;
    }
    free(depths);
    free(in_focus);
    map_deinit(&selected);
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
    }
}

static void shape_run(const struct shaping *shaping, const struct run *run)
{
    for (struct thread *part = run->threads; part; part = part->next) {
        shape_part(shaping, &part->tree);
        if (!part->timeline)
            continue;
        bool *chosen = choose_paths(shaping, part);
        narrow_timeline(part->timeline, chosen);
        free(chosen);
    }
}

static const char *describe_selection(struct arena *arena, const struct run *run,
                                      const struct options *options)
{
    const char *selection = run->saved.selection;
    for (size_t i = 0; i < options->times_inputs.count; i++)
        selection = arena_join(arena, selection, " ",
                               arena_print(arena, "--times-from %s", options->times_inputs.paths[i]));
    return options->view.selection ? arena_join(arena, selection, " ", options->view.selection) : selection;
}

const struct profile *saving_finish(struct saving *saving, const struct options *options, bool keep_calls)
{
    const struct keeper *keeper = &saving->keeper;
    struct profile *profile = keeper->profile;
    const struct shaping shaping = {
        .options = options,
        .frames = &profile->frames,
        .focused = options->focus.first ? choose_matching_frames(&options->focus, profile, options) : NULL,
        .hidden = options->hide.first ? choose_matching_frames(&options->hide, profile, options) : NULL,
        .keep_calls = keep_calls,
    };
    for (struct run *run = keeper->runs; run; run = run->next) {
        shape_run(&shaping, run);
        run->saved.raw_times = options->view.raw_times;
        run->saved.selection = describe_selection(&profile->arena, run, options);
    }
    if (options->shows_arguments)
        runs_reveal_arguments(&profile->arena, keeper->runs);
    free(shaping.focused);
    free(shaping.hidden);
    saving->to_save = (struct profile){
        .frames = profile->frames,
        .runs = keeper->runs,
        .last_run = keeper->last_run,
        .run_count = keeper->run_count,
        .notices = profile->notices,
        .notice_count = saving->notice_count,
    };
    return &saving->to_save;
}
