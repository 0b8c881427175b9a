#include "post/formats/saved/timelines.h"

#include <stdlib.h>

enum { PATH_SIZE_LEAST = 6, EVENT_SIZE_LEAST = 4, SLOW_CALL_SIZE_LEAST = 5 };
enum { KIND_BITS = 4, ALL_FLAGS = EVENT_OPEN | EVENT_ESTIMATED | EVENT_SUSPENDED };

void pack_paths(struct packer *packer, const struct thread *thread, const uint32_t *numbers)
{
    const struct timeline *timeline = thread->timeline;
    struct map parts = {0};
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
    map_deinit(&parts);
}

void unpack_paths(struct unpacker *unpacker, const struct saved_key *key, const struct thread *thread,
                  struct arena *arena)
{
    struct timeline *timeline = thread->timeline;
    const struct label_set **sets = NULL;
    size_t set_count = 0, capacity = 0;
    for (const struct thread *part = thread; part; part = thread_next_part(part)) {
        sets = grow(sets, &capacity, set_count + 1, sizeof(const struct label_set *));
        sets[set_count++] = part->labels;
    }
    timeline->path_count = unpack_count(unpacker, PATH_SIZE_LEAST) + 1;
    timeline->paths = arena_allocate(arena, timeline->path_count, sizeof(*timeline->paths));
    timeline->unlisted_ns = arena_allocate(arena, timeline->path_count, sizeof(*timeline->unlisted_ns));
    for (uint32_t i = 1; i < timeline->path_count; i++) {
        struct timeline_path *path = &timeline->paths[i];
        path->parent = i - 1 - (uint32_t)unpack_at_most(unpacker, i - 1);
        path->depth = timeline->paths[path->parent].depth + 1;
        path->frame = unpack_called_frame(unpacker, key);
        path->labels = sets[unpack_at_most(unpacker, set_count - 1)];
        path->calls = unpack_number(unpacker);
        path->untimed_calls = unpack_number(unpacker);
        timeline->unlisted_ns[i] = unpack_number(unpacker);
    }
    free(sets);
}

void pack_events(struct packer *packer, const struct timeline *timeline)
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

void unpack_events(struct unpacker *unpacker, struct timeline *timeline, struct arena *arena)
{
    uint32_t count = unpack_count(unpacker, EVENT_SIZE_LEAST);
    timeline->events = arena ? arena_allocate(arena, count, sizeof(*timeline->events)) : NULL;
    timeline->event_count = 0;
    uint64_t start_ns = 0;
    for (uint32_t i = 0; i < count; i++) {
        start_ns += unpack_at_most(unpacker, timeline->end_ns - start_ns);
        uint64_t duration_ns = unpack_at_most(unpacker, timeline->end_ns - start_ns);
        uint64_t tag = unpack_number(unpacker);
        uint64_t subject = unpack_number(unpacker);
        uint8_t kind = tag % (1 << KIND_BITS);
        if (kind >= EVENT_KIND_COUNT)
            continue;
        unpack_require(unpacker,
                       subject < (kind == EVENT_MARK ? timeline->mark_name_count : timeline->path_count) &&
                           (kind != EVENT_CALL || subject > 0));
        if (arena)
            timeline->events[timeline->event_count] =
                (struct event){start_ns, duration_ns, (uint32_t)subject, kind, tag >> KIND_BITS & ALL_FLAGS};
        timeline->event_count++;
    }
}

void pack_slowest(struct packer *packer, const struct timeline *timeline)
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

void unpack_slowest(struct unpacker *unpacker, struct timeline *timeline, struct arena *arena)
{
    timeline->slowest_count = unpack_count(unpacker, SLOW_CALL_SIZE_LEAST);
    timeline->slowest = arena_allocate(arena, timeline->slowest_count, sizeof(*timeline->slowest));
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        struct slow_call *call = &timeline->slowest[i];
        call->start_ns = unpack_number(unpacker);
        call->duration_ns = unpack_number(unpacker);
        call->ordinal = unpack_number(unpacker);
        call->path = (uint32_t)unpack_at_most(unpacker, timeline->path_count - 1);
        call->flags = unpack_number(unpacker) & ALL_FLAGS;
        unpack_require(unpacker, call->path > 0);
    }
}
