#include "post/formats/saved/records.h"

#include "post/formats/saved/commands.h"
#include "post/formats/saved/frames.h"
#include "post/formats/saved/heaps.h"
#include "post/formats/saved/layouts.h"
#include "post/formats/saved/timelines.h"

#include <stdlib.h>

/* Returns `items` with room for one more. An array in an arena doubles whenever its count is a power of two.
 */
static void *make_room(struct loading *loading, const void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return (void *)items;
    void *larger = arena_allocate(&loading->profile->arena, count ? 2 * count : 1, item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

static const char *copy_text(struct loading *loading, struct unpacker *body)
{
    return arena_copy(&loading->profile->arena, unpack_text(body));
}

static void load_metrics(struct loading *loading, struct unpacker *body)
{
    unpack_metrics(body, &loading->key);
}

/* A notice starts with the name of its input, for which a lone run now has this file's. */
static const char *without_origin(const struct loading *loading, const char *text)
{
    const char *origin =
        loading->run && loading->run == loading->first_run ? loading->run->saved.origin : NULL;
    const char *rest = text;
    for (; origin && *origin && *origin == *rest; origin++)
        rest++;
    return origin && !*origin && strncmp(rest, ": ", 2) == 0 ? rest + 2 : text;
}

/* Notices are told apart by the address of their format, lest many of one kind crowd out another. */
static void load_notice(struct loading *loading, struct unpacker *body)
{
    struct profile *profile = loading->profile;
    struct saved_notice saved = {0};
    unpack_fields(body, &notice_layout, &saved, NULL);
    if (!saved.notice.text) {
        unpack_require(body, false);
        return;
    }
    uint32_t index = profile->notice_count;
    const char *text = unquote_commands(&profile->arena, loading->run, saved.notice.text);
    profile_notice(profile, saved.notice.kind, "%s: %s", loading->path, without_origin(loading, text));
    if (index == profile->notice_count)
        return;
    uint32_t first = map_intern(&loading->notices_by_family, saved.family, index);
    profile->notices[index].format =
        first == index ? arena_copy(&profile->arena, "%s: %s") : profile->notices[first].format;
}

static void end_run(struct loading *loading, struct unpacker *unused)
{
    (void)unused;
    if (loading->run)
        load_command(&loading->profile->arena, loading->run, &loading->command);
    loading->command = (struct saved_command){0};
}

static void load_run(struct loading *loading, struct unpacker *body)
{
    end_run(loading, body);
    struct unpacker again = *body;
    unpack_fields(&again, &command_layout, &loading->command, &loading->profile->arena);
    unpack_require(body, !again.failed);
    struct run *run = loading->run = profile_add_run(loading->profile, loading->path);
    loading->first_run = loading->first_run ? loading->first_run : run;
    loading->thread = loading->part = NULL;
    loading->heap = NULL;
    unpack_fields(body, &run_layout, run, &loading->profile->arena);
    run->has_line_frames &= read_splits_callers_by_line(loading->options);
    uint32_t columns = run->default_metrics;
    run->default_metrics = 0;
    for (uint32_t i = 0; i < loading->key.column_count && columns; i++, columns /= 2)
        if (columns % 2 && loading->key.columns[i] < METRIC_COUNT)
            run->default_metrics |= 1U << loading->key.columns[i];
}

static void append_label(struct loading *loading, struct unpacker *body, struct label **labels, size_t *count)
{
    struct label label = {0};
    unpack_fields(body, &label_layout, &label, &loading->profile->arena);
    if (!unpack_require(body, label.key && label.value &&
                                  (*count == 0 || strcmp((*labels)[*count - 1].key, label.key) < 0)))
        return;
    *labels = make_room(loading, *labels, *count, sizeof(label));
    (*labels)[(*count)++] = label;
}

static void load_tag(struct loading *loading, struct unpacker *body)
{
    append_label(loading, body, &loading->tags, &loading->run->tag_count);
    loading->run->tags = loading->tags;
}

static void load_module(struct loading *loading, struct unpacker *body)
{
    struct run *run = loading->run;
    struct run_module module = {0};
    unpack_fields(body, &module_layout, &module, &loading->profile->arena);
    unpack_require(body, module.path != NULL);
    run->modules = make_room(loading, run->modules, run->module_count, sizeof(module));
    run->modules[run->module_count++] = module;
}

static void load_build_note(struct loading *loading, struct unpacker *body)
{
    struct run *run = loading->run;
    run->build_notes = make_room(loading, run->build_notes, run->build_note_count, sizeof(const char *));
    run->build_notes[run->build_note_count++] = copy_text(loading, body);
}

static void load_heap(struct loading *loading, struct unpacker *body)
{
    struct heap *heap = arena_allocate(&loading->profile->arena, 1, sizeof(*heap));
    unpack_fields(body, &heap_layout, heap, &loading->profile->arena);
    if (!unpack_require(body, heap->name && heap->observation <= HEAP_UNOBSERVED && heap->run_count > 0))
        return;
    *(loading->heap ? &loading->heap->next : &loading->run->heaps) = heap;
    loading->heap = heap;
}

static void load_heap_classes(struct loading *loading, struct unpacker *body)
{
    if (unpack_require(body, loading->heap != NULL))
        unpack_heap_classes(body, loading->heap);
}

static void load_heap_steps(struct loading *loading, struct unpacker *body)
{
    if (unpack_require(body, loading->heap != NULL))
        unpack_heap_steps(body, loading->heap, &loading->profile->arena);
}

static void load_label(struct loading *loading, struct unpacker *body)
{
    append_label(loading, body, &loading->labels, &loading->label_count);
}

static void load_thread(struct loading *loading, struct unpacker *body)
{
    struct arena *arena = &loading->profile->arena;
    struct thread *part = loading->part = profile_add_thread(loading->profile, loading->run, NULL, 0);
    part->thread_count = 0;
    unpack_fields(body, &thread_layout, part, arena);
    if (loading->label_count == 0) {
        loading->thread = part;
    } else if (unpack_require(body, loading->thread != NULL)) {
        struct label_set *labels = arena_allocate(arena, 1, sizeof(*labels));
        *labels = (struct label_set){loading->labels, loading->label_count};
        part->labels = labels;
    }
    loading->label_count = 0;
}

static void load_stack(struct loading *loading, struct unpacker *body)
{
    uint32_t depth = unpack_count(body, 1);
    uint32_t *stack = arena_allocate(&loading->profile->arena, depth, sizeof(*stack));
    for (uint32_t i = 0; i < depth; i++)
        stack[i] = unpack_called_frame(body, &loading->key);
    loading->part->stack = stack;
    loading->part->stack_depth = depth;
}

static void load_tree(struct loading *loading, struct unpacker *body)
{
    unpack_tree(body, &loading->key, loading->options, &loading->part->tree);
}

static void load_timeline(struct loading *loading, struct unpacker *body)
{
    struct timeline *timeline = arena_allocate(&loading->profile->arena, 1, sizeof(*timeline));
    unpack_fields(body, &timeline_layout, timeline, NULL);
    unpack_require(body, !loading->thread->timeline && timeline->start_ns <= timeline->complete_from_ns &&
                             timeline->complete_from_ns <= timeline->end_ns);
    loading->thread->timeline = timeline;
}

static void load_paths(struct loading *loading, struct unpacker *body)
{
    if (unpack_require(body, loading->thread->timeline && !loading->thread->timeline->paths))
        unpack_paths(body, &loading->key, loading->thread, &loading->profile->arena);
}

static void load_mark_name(struct loading *loading, struct unpacker *body)
{
    struct timeline *timeline = loading->thread->timeline;
    timeline->mark_names =
        make_room(loading, timeline->mark_names, timeline->mark_name_count, sizeof(const char *));
    timeline->mark_names[timeline->mark_name_count++] = copy_text(loading, body);
}

static void load_events(struct loading *loading, struct unpacker *body)
{
    bool wanted = loading->options->timeline == TIMELINE_EVENTS;
    unpack_events(body, loading->thread->timeline, wanted ? &loading->profile->arena : NULL);
}

static void load_slowest(struct loading *loading, struct unpacker *body)
{
    unpack_slowest(body, loading->thread->timeline, &loading->profile->arena);
}

/* What must have come before a record. */
enum need { NEEDS_NOTHING, NEEDS_RUN, NEEDS_THREAD, NEEDS_PATHS };

static const struct loader {
    void (*load)(struct loading *loading, struct unpacker *body);
    enum need need;
    bool is_of_timeline;
} loaders[] = {
    [SAVED_END] = {end_run, NEEDS_NOTHING, false},
    [SAVED_METRICS] = {load_metrics, NEEDS_NOTHING, false},
    [SAVED_TEXT] = {load_text, NEEDS_NOTHING, false},
    [SAVED_FRAME] = {load_frame, NEEDS_NOTHING, false},
    [SAVED_NOTICE] = {load_notice, NEEDS_NOTHING, false},
    [SAVED_RUN] = {load_run, NEEDS_NOTHING, false},
    [SAVED_TAG] = {load_tag, NEEDS_RUN, false},
    [SAVED_MODULE] = {load_module, NEEDS_RUN, false},
    [SAVED_BUILD_NOTE] = {load_build_note, NEEDS_RUN, false},
    [SAVED_LABEL] = {load_label, NEEDS_RUN, false},
    [SAVED_THREAD] = {load_thread, NEEDS_RUN, false},
    [SAVED_STACK] = {load_stack, NEEDS_THREAD, false},
    [SAVED_TREE] = {load_tree, NEEDS_THREAD, false},
    [SAVED_TIMELINE] = {load_timeline, NEEDS_THREAD, true},
    [SAVED_PATHS] = {load_paths, NEEDS_THREAD, true},
    [SAVED_MARK_NAME] = {load_mark_name, NEEDS_PATHS, true},
    [SAVED_EVENTS] = {load_events, NEEDS_PATHS, true},
    [SAVED_SLOWEST] = {load_slowest, NEEDS_PATHS, true},
    [SAVED_HEAP] = {load_heap, NEEDS_RUN, false},
    [SAVED_HEAP_CLASSES] = {load_heap_classes, NEEDS_RUN, false},
    [SAVED_HEAP_STEPS] = {load_heap_steps, NEEDS_RUN, false},
};

static enum need need_met(const struct loading *loading)
{
    if (!loading->thread)
        return loading->run ? NEEDS_RUN : NEEDS_NOTHING;
    return loading->thread->timeline && loading->thread->timeline->paths ? NEEDS_PATHS : NEEDS_THREAD;
}

void load_record(struct loading *loading, uint64_t type, struct unpacker *body)
{
    const struct loader *loader = type < COUNT_OF(loaders) ? &loaders[type] : NULL;
    if (!loader || !loader->load || (loader->is_of_timeline && loading->options->timeline == TIMELINE_NONE))
        return;
    if (unpack_require(body, loader->need <= need_met(loading)))
        loader->load(loading, body);
}

void loading_init(struct loading *loading, struct reader *reader, struct profile *profile, const char *path)
{
    *loading =
        (struct loading){.reader = reader, .options = &reader->options, .profile = profile, .path = path};
    load_root_frame(loading);
}

void loading_deinit(struct loading *loading)
{
    /* A timeline without paths is no use, and its users expect at least the root. */
    for (const struct run *run = loading->first_run; run; run = run->next)
        for (struct thread *thread = run->threads; thread; thread = thread->next)
            if (thread->timeline && !thread->timeline->paths)
                thread->timeline = NULL;
    free(loading->key.frames);
    free(loading->texts);
    map_deinit(&loading->notices_by_family);
}
