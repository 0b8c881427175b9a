/* The records of a thread's timeline. Each comes after those that it refers to.
 *
 * - PATHS is a list of parent, frame, part, calls, untimed calls and the longest unlisted call.
 * - EVENTS is a list of the gap from the previous start, duration, 16 * flags + kind, and subject.
 * - SLOWEST is a list of start, duration, ordinal, path and flags. Each call's role and breakdown follow
 *   it. */
#include "post/formats/saved/records.h"

enum { PATH_SIZE_LEAST = 6, EVENT_SIZE_LEAST = 4, SLOW_CALL_SIZE_LEAST = 5, CALLEE_SIZE_LEAST = 6 };
enum { KIND_BITS = 4, ALL_FLAGS = EVENT_OPEN | EVENT_ESTIMATED | EVENT_SUSPENDED };

static void pack_paths(struct packer *packer, const struct thread *thread, const uint32_t *numbers)
{
    const struct timeline *timeline = thread->timeline;
    SCOPED(map_deinit) struct map parts = {0};
    for (const struct thread *part = thread; part; part = thread_next_part(part))
        map_intern(&parts, (uintptr_t)part->labels, (uint32_t)parts.count);
    pack_number(packer, timeline->path_count - 1);
    for (uint32_t i = 1; i < timeline->path_count; i++) {
        const struct timeline_path *path = &timeline->paths[i];
        uint32_t part = map_find(&parts, (uintptr_t)path->labels);
        pack_number(packer, i - 1 - path->parent);
        pack_number(packer, numbers[path->frame]);
        pack_number(packer, part == MAP_ABSENT ? 0 : part);
        pack_number(packer, path->calls);
        pack_number(packer, path->untimed_calls);
        pack_number(packer, timeline->unlisted_ns ? timeline->unlisted_ns[i] : 0);
    }
}

void load_saved_paths(struct loading *loading, struct unpacker *body)
{
    struct timeline *timeline = loading->thread->timeline;
    if (!timeline || timeline->paths) {
        unpack_require(body, false);
        return;
    }
    SCOPED_FREE const struct label_set **sets = NULL;
    size_t set_count = 0, capacity = 0;
    for (const struct thread *part = loading->thread; part; part = thread_next_part(part))
        APPEND_TO(sets, set_count, capacity, part->labels);
    timeline->path_count = unpack_count(body, PATH_SIZE_LEAST) + 1;
    timeline->paths = arena_allocate(loading->arena, timeline->path_count, sizeof(*timeline->paths));
    timeline->unlisted_ns =
        arena_allocate(loading->arena, timeline->path_count, sizeof(*timeline->unlisted_ns));
    for (uint32_t i = 1; i < timeline->path_count; i++) {
        struct timeline_path *path = &timeline->paths[i];
        path->parent = i - 1 - (uint32_t)unpack_at_most(body, i - 1);
        path->depth = timeline->paths[path->parent].depth + 1;
        path->frame = unpack_called_frame(loading, body);
        path->labels = sets[unpack_at_most(body, set_count - 1)];
        path->calls = unpack_number(body);
        path->untimed_calls = unpack_number(body);
        timeline->unlisted_ns[i] = unpack_number(body);
    }
}

static void pack_events(struct packer *packer, const struct timeline *timeline)
{
    size_t count = timeline->events ? timeline->event_count : 0;
    pack_number(packer, count);
    for (size_t i = 0; i < count; i++) {
        const struct event *event = &timeline->events[i];
        pack_number(packer, event->start_ns - (i > 0 ? event[-1].start_ns : 0));
        pack_number(packer, event->duration_ns);
        pack_number(packer, (uint64_t)event->flags << KIND_BITS | event->kind);
        pack_number(packer, event->subject);
    }
}

void load_saved_events(struct loading *loading, struct unpacker *body)
{
    struct timeline *timeline = loading->thread->timeline;
    uint32_t count = unpack_count(body, EVENT_SIZE_LEAST);
    bool is_wanted = loading->options->timeline == TIMELINE_EVENTS; /* or else they are only counted */
    timeline->events = is_wanted ? arena_allocate(loading->arena, count, sizeof(*timeline->events)) : NULL;
    timeline->event_count = 0;
    uint64_t start_ns = 0;
    for (uint32_t i = 0; i < count; i++) {
        start_ns += unpack_at_most(body, timeline->end_ns - start_ns);
        uint64_t duration_ns = unpack_at_most(body, timeline->end_ns - start_ns);
        uint64_t tag = unpack_number(body);
        uint64_t subject = unpack_number(body);
        uint8_t kind = tag % (1 << KIND_BITS);
        if (kind >= EVENT_KIND_COUNT)
            continue;
        unpack_require(body,
                       subject < (kind == EVENT_MARK ? timeline->mark_name_count : timeline->path_count) &&
                           (kind != EVENT_CALL || subject > 0));
        if (is_wanted)
            timeline->events[timeline->event_count] =
                (struct event){start_ns, duration_ns, (uint32_t)subject, kind, tag >> KIND_BITS & ALL_FLAGS};
        timeline->event_count++;
    }
}

void mark_callee_frames(uint32_t *used, const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        const struct breakdown *breakdown = timeline->slowest[i].breakdown;
        for (uint32_t j = 0; breakdown && j < breakdown->callee_count; j++)
            used[breakdown->callees[j].frame] = used[breakdown->callees[j].inner_frame] = true;
    }
}

static void pack_figures(struct packer *packer, const struct figures *figures)
{
    for (int i = 0; i < FIGURE_WHOLE; i++)
        pack_number(packer, figures->ns[i]);
}

static struct figures unpack_figures(struct unpacker *body)
{
    struct figures figures = {0};
    for (int i = 0; i < FIGURE_WHOLE; i++)
        figures_add(&figures, i, unpack_number(body));
    return figures;
}

static void pack_breakdown(struct packer *packer, const struct breakdown *breakdown, const uint32_t *numbers)
{
    pack_figures(packer, &breakdown->figures);
    pack_number(packer, breakdown->sampled_ns);
    pack_number(packer, breakdown->is_split_estimated);
    pack_number(packer, breakdown->callee_count);
    for (uint32_t i = 0; i < breakdown->callee_count; i++) {
        const struct callee_time *callee = &breakdown->callees[i];
        pack_number(packer, numbers[callee->frame]);
        pack_figures(packer, &callee->figures);
        pack_number(packer, numbers[callee->inner_frame]);
        pack_number(packer, callee->inner_ns);
    }
}

static uint32_t unpack_frame_or_root(const struct loading *loading, struct unpacker *body)
{
    uint64_t number = unpack_at_most(body, loading->frame_count - 1);
    return number ? loading->frames[number].frame : ROOT_FRAME;
}

static const struct breakdown *unpack_breakdown(struct loading *loading, struct unpacker *body)
{
    struct breakdown *breakdown = arena_allocate(loading->arena, 1, sizeof(*breakdown));
    breakdown->figures = unpack_figures(body);
    breakdown->sampled_ns = unpack_number(body);
    breakdown->is_split_estimated = unpack_number(body) & 1;
    breakdown->callee_count = unpack_count(body, CALLEE_SIZE_LEAST);
    breakdown->callees = arena_allocate(loading->arena, breakdown->callee_count, sizeof(*breakdown->callees));
    for (uint32_t i = 0; i < breakdown->callee_count; i++) {
        struct callee_time *callee = &breakdown->callees[i];
        callee->frame = unpack_frame_or_root(loading, body);
        callee->figures = unpack_figures(body);
        callee->inner_frame = unpack_frame_or_root(loading, body);
        callee->inner_ns = unpack_number(body);
    }
    return breakdown;
}

/* This follows the list of the calls, where older files end. */
static void pack_explanations(struct packer *packer, const struct timeline *timeline, const uint32_t *numbers)
{
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        const struct slow_call *call = &timeline->slowest[i];
        pack_number(packer, 2U * call->role + (call->breakdown != NULL));
        if (call->breakdown)
            pack_breakdown(packer, call->breakdown, numbers);
    }
    pack_number(packer, timeline->unexplained != NULL);
    for (uint32_t i = 1; timeline->unexplained && i < timeline->path_count; i++)
        pack_figures(packer, &timeline->unexplained[i]);
}

static void unpack_explanations(struct loading *loading, struct unpacker *body, struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        uint64_t tag = unpack_number(body);
        timeline->slowest[i].role = tag / 2 < CALL_ROLE_COUNT ? (uint8_t)(tag / 2) : CALL_ORDINARY;
        timeline->slowest[i].breakdown = tag % 2 ? unpack_breakdown(loading, body) : NULL;
    }
    if (!unpack_number(body))
        return;
    timeline->unexplained =
        arena_allocate(loading->arena, timeline->path_count, sizeof(*timeline->unexplained));
    for (uint32_t i = 1; i < timeline->path_count; i++)
        timeline->unexplained[i] = unpack_figures(body);
}

static void pack_slowest(struct packer *packer, const struct timeline *timeline)
{
    pack_number(packer, timeline->slowest_count);
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        const struct slow_call *call = &timeline->slowest[i];
        pack_number(packer, call->start_ns);
        pack_number(packer, call->duration_ns);
        pack_number(packer, call->ordinal);
        pack_number(packer, call->path);
        pack_number(packer, call->flags);
    }
}

void load_saved_slowest(struct loading *loading, struct unpacker *body)
{
    struct timeline *timeline = loading->thread->timeline;
    timeline->slowest_count = unpack_count(body, SLOW_CALL_SIZE_LEAST);
    timeline->slowest = arena_allocate(loading->arena, timeline->slowest_count, sizeof(*timeline->slowest));
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        struct slow_call *call = &timeline->slowest[i];
        call->start_ns = unpack_number(body);
        call->duration_ns = unpack_number(body);
        call->ordinal = unpack_number(body);
        call->path = (uint32_t)unpack_at_most(body, timeline->path_count - 1);
        call->flags = unpack_number(body) & ALL_FLAGS;
        unpack_require(body, call->path > 0);
    }
    if (body->cursor.left > 0)
        unpack_explanations(loading, body, timeline);
}

void save_timeline(struct saving *saving, const struct thread *thread)
{
    const struct timeline *timeline = thread->timeline;
    save_fields(saving, SAVED_TIMELINE, &timeline_layout, timeline);
    pack_paths(&saving->body, thread, saving->frame_numbers);
    end_record(saving, SAVED_PATHS);
    for (uint32_t i = 0; i < timeline->mark_name_count; i++)
        save_text(saving, SAVED_MARK_NAME, timeline->mark_names[i]);
    pack_events(&saving->body, timeline);
    end_record(saving, SAVED_EVENTS);
    pack_slowest(&saving->body, timeline);
    pack_explanations(&saving->body, timeline, saving->frame_numbers);
    end_record(saving, SAVED_SLOWEST);
    save_lock_spans(saving, timeline);
}

void load_saved_timeline(struct loading *loading, struct unpacker *body)
{
    struct timeline *timeline = arena_allocate(loading->arena, 1, sizeof(*timeline));
    unpack_fields(body, &timeline_layout, timeline, NULL);
    unpack_require(body, !loading->thread->timeline && timeline->start_ns <= timeline->complete_from_ns &&
                             timeline->complete_from_ns <= timeline->end_ns);
    loading->thread->timeline = timeline;
}

void load_saved_mark_name(struct loading *loading, struct unpacker *body)
{
    struct timeline *timeline = loading->thread->timeline;
    timeline->mark_names = arena_make_room(loading->arena, timeline->mark_names, timeline->mark_name_count,
                                           sizeof(const char *));
    timeline->mark_names[timeline->mark_name_count++] = arena_copy(loading->arena, unpack_text(body));
}
