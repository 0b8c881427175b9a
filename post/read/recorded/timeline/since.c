/* Cuts a timeline at the moment of a snapshot, for --since. */
#include "post/read/recorded/timeline/timeline.h"

#include <stdlib.h>

enum { RECOVERED_PER_PATH = 16 };

/* Those that span the moment start there, and so lasted at least as long as they show. */
static void cut_events(struct timeline *timeline, uint64_t since_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < timeline->event_count; i++) {
        struct event event = timeline->events[i];
        if (event.start_ns < since_ns) {
            if (event.duration_ns <= since_ns - event.start_ns)
                continue;
            event.duration_ns -= since_ns - event.start_ns;
            event.start_ns = since_ns;
            event.flags |= event.kind == EVENT_CALL ? EVENT_ESTIMATED : 0;
        }
        timeline->events[kept++] = event;
    }
    timeline->event_count = kept;
}

/* How many calls each path may take from the events: none if an event can be a mere part of a call. */
static uint8_t *allow_paths(const struct timeline_import *import)
{
    const struct timeline *timeline = import->timeline;
    uint8_t *room = allocate(timeline->path_count, sizeof(*room));
    for (uint32_t i = 1; i < timeline->path_count; i++)
        if (timeline->unlisted_ns[i] && !unpack_slot(import->sources[i].slot).details.histogram.split)
            room[i] = RECOVERED_PER_PATH;
    for (size_t i = 0; i < timeline->event_count; i++)
        if (timeline->events[i].kind == EVENT_CALL && timeline->events[i].flags & EVENT_SUSPENDED)
            room[timeline->events[i].subject] = 0;
    return room;
}

static uint64_t call_key(uint64_t start_ns, uint32_t path)
{
    return start_ns * UINT64_C(0x9E3779B97F4A7C15) + path;
}

/* Fills `calls` with the whole calls that have an event and are not listed, and returns how many. */
static size_t list_unlisted(const struct timeline *timeline, const uint8_t *room, struct slow_call *calls)
{
    SCOPED(map_deinit) struct map listed = {0};
    for (size_t i = 0; i < timeline->slowest_count; i++)
        map_add(&listed, call_key(timeline->slowest[i].start_ns, timeline->slowest[i].path));
    size_t count = 0;
    for (size_t i = 0; i < timeline->event_count; i++) {
        const struct event *event = &timeline->events[i];
        if (event->kind != EVENT_CALL || event->flags || !room[event->subject] ||
            map_has(&listed, call_key(event->start_ns, event->subject)))
            continue;
        /* What is beyond the bound is time in which the thread's clock stood still. */
        if (event->duration_ns <= saturating_add(timeline->unlisted_ns[event->subject], 1))
            calls[count++] = (struct slow_call){event->start_ns, event->duration_ns, .path = event->subject};
    }
    return count;
}

/* Slower calls before the snapshot may fill a path's list, but the ring has the latest ones. */
static void recover_slowest(const struct timeline_import *import)
{
    struct timeline *timeline = import->timeline;
    SCOPED_FREE uint8_t *room = allow_paths(import);
    struct slow_call *calls = allocate(timeline->event_count + timeline->slowest_count, sizeof(*calls));
    size_t found = list_unlisted(timeline, room, calls);
    qsort(calls, found, sizeof(*calls), compare_slow_calls);
    size_t count = 0;
    for (size_t i = 0; i < found; i++) {
        if (room[calls[i].path]) {
            room[calls[i].path]--;
            calls[count++] = calls[i];
        }
    }
    for (size_t i = 0; i < timeline->slowest_count; i++)
        calls[count++] = timeline->slowest[i];
    qsort(calls, count, sizeof(*calls), compare_slow_calls);
    timeline->slowest = move_to_profile(import->thread->import, calls, count, sizeof(*calls));
    timeline->slowest_count = count;
}

void cut_timeline(const struct timeline_import *import)
{
    struct timeline *timeline = import->timeline;
    uint64_t since_ns = import->since_ns;
    if (timeline->events) {
        cut_events(timeline, since_ns);
        recover_slowest(import);
    }
    if (timeline->start_ns < since_ns)
        timeline->start_ns = least_number(since_ns, timeline->end_ns);
    if (timeline->complete_from_ns <= timeline->start_ns) {
        timeline->complete_from_ns = timeline->start_ns;
        timeline->overwritten_events = 0;
    }
}
