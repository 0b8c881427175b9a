/* The threads' events and slowest calls, as post/viewer/html/model/lanes.js reads them. */
#include "post/support/numbers.h"
#include "post/view/lanes.h"
#include "post/write/html/parts.h"
#include "post/write/html/values.h"

#include <stdlib.h>

/* An event's kind, flags and subject share one number. */
enum { KIND_BITS = 3, FLAG_BITS = 3 };
_Static_assert(EVENT_KIND_COUNT <= 1 << KIND_BITS && EVENT_SUSPENDED < 1 << FLAG_BITS, "see track.js");

enum { DEFAULT_EVENT_LIMIT = 4000000 };

static size_t loaded_events(const struct timeline *timeline)
{
    return timeline->events ? timeline->event_count : 0;
}

static bool is_kept(const struct lane *lane, const struct event *event, uint64_t cut_ns)
{
    return lane->offset_ns + event->start_ns + event->duration_ns >= cut_ns;
}

static size_t count_kept(const struct lane *lane, uint64_t cut_ns)
{
    const struct timeline *timeline = lane->thread->timeline;
    size_t count = 0;
    for (size_t i = 0; i < loaded_events(timeline); i++)
        count += is_kept(lane, &timeline->events[i], cut_ns);
    return count;
}

static bool fits(const struct lanes *lanes, uint64_t cut_ns, size_t event_limit)
{
    size_t count = 0;
    for (size_t i = 0; i < lanes->count; i++)
        count += count_kept(&lanes->items[i], cut_ns);
    return count <= event_limit;
}

/* About the earliest time after which no more than `event_limit` events end. */
static uint64_t find_cut(const struct lanes *lanes, size_t event_limit)
{
    if (fits(lanes, 0, event_limit))
        return 0;
    uint64_t end_ns = 0;
    for (size_t i = 0; i < lanes->count; i++)
        end_ns =
            greatest_number(end_ns, lanes->items[i].offset_ns + lanes->items[i].thread->timeline->end_ns);
    enum { PRECISION = 64 };
    uint64_t early_ns = 0, late_ns = end_ns;
    while (late_ns - early_ns > 1 + (end_ns - late_ns) / PRECISION) {
        uint64_t middle_ns = early_ns + (late_ns - early_ns) / 2;
        *(fits(lanes, middle_ns, event_limit) ? &late_ns : &early_ns) = middle_ns;
    }
    return late_ns;
}

/* The heading of the thread's part that has these labels, or the root. */
static uint32_t find_heading(struct node_finder *finder, const struct thread *thread,
                             const struct label_set *labels)
{
    for (const struct thread *part = thread; part; part = thread_next_part(part))
        if (label_sets_equal(part->labels, labels))
            return part->selected ? find_thread_node(finder, part) : ROOT_NODE;
    return ROOT_NODE;
}

static json_t *pack_paths(const struct thread *thread, struct node_finder *finder)
{
    enum { PARENT, FRAME, TREE, UNTIMED, COLUMN_COUNT };
    static const char *const keys[] = {"parent", "frame", "tree", "untimed"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    SCOPED(map_deinit) struct map headings = {0};
    const struct timeline *timeline = thread->timeline;
    for (uint32_t i = 0; i < timeline->path_count; i++) {
        const struct timeline_path *path = &timeline->paths[i];
        uint32_t heading = map_find(&headings, (uintptr_t)path->labels);
        if (heading == MAP_ABSENT)
            heading =
                map_intern(&headings, (uintptr_t)path->labels, find_heading(finder, thread, path->labels));
        packed_column_add(&columns[PARENT], path->parent);
        packed_column_add(&columns[FRAME], path->frame);
        packed_column_add(&columns[TREE], heading);
        packed_column_add(&columns[UNTIMED], path->untimed_calls);
    }
    return packed_columns_finish(json_object(), keys, columns, COLUMN_COUNT);
}

static uint64_t tag_subject(uint64_t subject, uint8_t flags, uint8_t kind)
{
    return (subject << FLAG_BITS | flags) << KIND_BITS | kind;
}

static json_t *pack_events(const struct lane *lane, uint64_t cut_ns)
{
    enum { GAP, DURATION, TAGGED, COLUMN_COUNT };
    static const char *const keys[] = {"gap", "duration", "tagged"};
    struct packed_column columns[COLUMN_COUNT] = {0};
    const struct timeline *timeline = lane->thread->timeline;
    uint64_t previous_ns = 0;
    for (size_t i = 0; i < loaded_events(timeline); i++) {
        const struct event *event = &timeline->events[i];
        if (!is_kept(lane, event, cut_ns))
            continue;
        uint64_t start_ns = lane->offset_ns + event->start_ns;
        packed_column_add(&columns[GAP], start_ns - previous_ns);
        packed_column_add(&columns[DURATION], event->duration_ns);
        packed_column_add(&columns[TAGGED], tag_subject(event->subject, event->flags, event->kind));
        previous_ns = start_ns;
    }
    return packed_columns_finish(json_object(), keys, columns, COLUMN_COUNT);
}

static void set_number(json_t *object, const char *key, uint64_t value)
{
    json_object_set_new(object, key, json_integer(value > INT64_MAX ? INT64_MAX : (json_int_t)value));
}

static json_t *describe_lane(const struct lane *lane, uint64_t cut_ns, struct node_finder *finder)
{
    const struct timeline *timeline = lane->thread->timeline;
    size_t omitted = timeline->event_count - count_kept(lane, cut_ns);
    uint64_t complete_from_ns = lane->offset_ns + timeline->complete_from_ns;
    SCOPED_FREE char *label = thread_label(lane->thread);
    json_t *object =
        json_pack("{so sb so so so so}", "name", page_text(label), "recorded", timeline->recorded, "marks",
                  page_texts(timeline->mark_names, timeline->mark_name_count), "paths",
                  pack_paths(lane->thread, finder), "events", pack_events(lane, cut_ns), "slowest",
                  pack_slowest(timeline, lane->offset_ns));
    set_number(object, "tid", lane->thread->tid);
    set_number(object, "start", lane->offset_ns + timeline->start_ns);
    set_number(object, "end", lane->offset_ns + timeline->end_ns);
    set_number(object, "completeFrom", omitted && cut_ns > complete_from_ns ? cut_ns : complete_from_ns);
    set_number(object, "overwritten", timeline->overwritten_events);
    set_number(object, "omitted", omitted);
    set_number(object, "dropped", timeline->dropped_events);
    set_number(object, "untimed", timeline->untimed_calls);
    return object;
}

struct lanes list_lanes_of_page(const struct profile *profile)
{
    struct lanes lanes = list_lanes(profile);
    for (size_t i = 0; i < lanes.count; i++)
        lanes.items[i].offset_ns = lanes.items[i].run->history.offset_ns;
    return lanes;
}

json_t *pack_timeline(struct node_finder *finder, size_t event_limit)
{
    struct lanes lanes = list_lanes_of_page(finder->view->profile);
    uint64_t cut_ns = find_cut(&lanes, event_limit ? event_limit : DEFAULT_EVENT_LIMIT);
    json_t *array = json_array();
    for (size_t i = 0; i < lanes.count; i++)
        if (json_array_append_new(array, describe_lane(&lanes.items[i], cut_ns, finder)) != 0)
            out_of_memory();
    free(lanes.items);
    return array;
}
