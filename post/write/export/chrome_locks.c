/* The waits for locks in a Chrome trace. Each is a pair of asynchronous events, which need not nest with any
 * other, and names the hold that it waited for. */
#include "post/view/locks.h"
#include "post/write/export/chrome_tracks.h"
#include "post/write/json_values.h"
#include "post/write/text/stacks.h"

#include <inttypes.h>
#include <stdlib.h>

static int compare_links(const void *left, const void *right)
{
    const struct lock_link *a = left, *b = right;
    return compare_numbers(b->wait.span->duration_ns, a->wait.span->duration_ns);
}

static const char *describe_hold(struct arena *arena, const struct view *view, const struct lanes *lanes,
                                 const struct lock_link *link)
{
    if (!link->hold.span)
        return "";
    const struct thread *holder = lanes->items[link->hold.lane].thread;
    SCOPED_FREE char *label = thread_label(holder);
    SCOPED_FREE char *path = spell_timeline_path(view, holder->timeline, link->hold.span->path);
    return arena_print(arena, ",\"holder\":%s,\"held in\":%s,\"held for\":\"%s\"", quote_json(arena, label),
                       quote_json(arena, path), format_duration((double)link->overlap_ns).text);
}

static const char *spell_wait(struct arena *arena, const struct view *view, const struct lanes *lanes,
                              const struct lock_link *link, const struct track *track, size_t id)
{
    const struct lock_span *wait = link->wait.span;
    SCOPED_FREE char *label = thread_label(lanes->items[link->wait.lane].thread);
    const char *name =
        quote_json(arena, arena_print(arena, "wait for %s", lock_title(arena, view, wait->lock)));
    const char *head =
        arena_print(arena, ",\n{\"name\":%s,\"cat\":\"lock\",\"id\":%zu,%s", name, id, track->places[0]);
    uint64_t start_ns = saturating_add(track->offset_ns, wait->start_ns);
    uint64_t end_ns = saturating_add(start_ns, wait->duration_ns);
    return arena_print(arena,
                       "%s,\"ph\":\"b\",\"ts\":%" PRIu64 ".%03u,\"args\":{\"waiter\":%s%s}}"
                       "%s,\"ph\":\"e\",\"ts\":%" PRIu64 ".%03u}",
                       head, start_ns / 1000, (unsigned)(start_ns % 1000), quote_json(arena, label),
                       describe_hold(arena, view, lanes, link), head, end_ns / 1000,
                       (unsigned)(end_ns % 1000));
}

char *spell_lock_waits(const struct tracks *tracks, const struct view *view, uint64_t room, uint64_t *dropped)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    SCOPED(map_deinit) struct map by_timeline = {0};
    for (size_t i = 0; i < tracks->count; i++)
        map_intern(&by_timeline, (uintptr_t)tracks->items[i].timeline, (uint32_t)i);
    struct lanes lanes = list_lanes(view->profile);
    size_t count;
    struct lock_link *links = link_lock_waits(&arena, &lanes, &count);
    qsort(links, count, sizeof(*links), compare_links);
    struct text_buffer events;
    text_buffer_open(&events);
    *dropped = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t track = map_find(&by_timeline, (uintptr_t)lanes.items[links[i].wait.lane].thread->timeline);
        const struct event wait = {.kind = EVENT_BLOCKED, .subject = links[i].wait.span->path};
        if (track == MAP_ABSENT || !track_shows(&tracks->items[track], &wait))
            continue;
        SCOPED(arena_deinit) struct arena scratch = {0};
        const char *pair =
            *dropped ? NULL : spell_wait(&scratch, view, &lanes, &links[i], &tracks->items[track], i + 1);
        if (!pair || strlen(pair) > room) {
            (*dropped)++;
            continue;
        }
        room -= strlen(pair);
        fputs(pair, events.stream);
    }
    free(lanes.items);
    return text_buffer_close(&events);
}
