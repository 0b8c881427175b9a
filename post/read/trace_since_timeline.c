#include "post/read/trace_since.h"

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

static void cut_slowest(struct timeline *timeline, uint64_t since_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < timeline->slowest_count; i++)
        if (timeline->slowest[i].start_ns >= since_ns)
            timeline->slowest[kept++] = timeline->slowest[i];
    timeline->slowest_count = kept;
}

void cut_timeline(struct timeline *timeline, uint64_t since_ns)
{
    if (timeline->events)
        cut_events(timeline, since_ns);
    cut_slowest(timeline, since_ns);
    if (timeline->start_ns < since_ns)
        timeline->start_ns = since_ns < timeline->end_ns ? since_ns : timeline->end_ns;
    if (timeline->complete_from_ns <= timeline->start_ns) {
        timeline->complete_from_ns = timeline->start_ns;
        timeline->overwritten_events = 0;
    }
}
