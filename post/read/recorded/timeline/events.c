/* Decodes a thread's chunks of events, and adds the events that had not ended. */
#include "post/read/recorded/timeline/timeline.h"
#include "post/support/numbers.h"

#include <stdlib.h>

/* One for each of its numbers. */
enum { SHORTEST_EVENT = 3 };

struct chunk {
    struct trace_events record;
    struct cursor events;
    uint32_t count;
};

struct raw_event {
    uint64_t kind, subject, start, end;
};

struct decoder {
    const struct timeline_import *import;
    struct map marks; /* from a text's reference to its index among the names */
    const char **names;
    size_t name_capacity;
    uint64_t paused_until;
};

static const struct {
    uint8_t kind, flags;
} meanings[] = {
    [TRACE_EVENT_CALL] = {EVENT_CALL, 0},
    [TRACE_EVENT_SUSPENDED_CALL] = {EVENT_CALL, EVENT_SUSPENDED},
    [TRACE_EVENT_BLOCKED] = {EVENT_BLOCKED, 0},
    [TRACE_EVENT_PREEMPTED] = {EVENT_PREEMPTED, 0},
    [TRACE_EVENT_ABOUT_BLOCKED] = {EVENT_BLOCKED, EVENT_ESTIMATED},
    [TRACE_EVENT_ABOUT_PREEMPTED] = {EVENT_PREEMPTED, EVENT_ESTIMATED},
    [TRACE_EVENT_MARK] = {EVENT_MARK, 0},
    [TRACE_EVENT_PAUSED] = {EVENT_PAUSED, 0},
};

static uint64_t greater(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

/* Returns false for a chunk that is torn or damaged, which then has no events. */
static bool open_chunk(const struct thread_record *entry, struct chunk *chunk)
{
    *chunk = (struct chunk){0};
    struct cursor bytes = entry->bytes;
    uint64_t closing = 0;
    cursor_peek(bytes, 0, &chunk->record, sizeof(chunk->record));
    cursor_peek(bytes, bytes.left - sizeof(closing), &closing, sizeof(closing));
    uint32_t size = chunk->record.filled % TRACE_ONE_EVENT, count = chunk->record.filled / TRACE_ONE_EVENT;
    if (closing != chunk->record.sequence || chunk->record.events_at < sizeof(chunk->record) ||
        count > size / SHORTEST_EVENT || !cursor_skip(&bytes, chunk->record.events_at) ||
        !cursor_take(&bytes, size, &chunk->events))
        return false;
    chunk->count = count;
    return true;
}

static void count_events(const struct timeline_import *import)
{
    struct timeline *timeline = import->timeline;
    uint64_t lost_until = 0;
    for (const struct thread_record *entry = import->thread->entry->chunks; entry; entry = entry->next) {
        struct chunk chunk;
        if (!open_chunk(entry, &chunk)) {
            lost_until = greater(lost_until, chunk.record.closed_ticks);
            /* A process can also be killed while it empties one. */
            if (import->trace->header.state != TRACE_STATE_RUNNING && !import->trace->in_flux &&
                !import->thread->record->running)
                trace_file_note_damage(import->trace, entry->offset);
        }
        const struct trace_losses *losses = &chunk.record.losses;
        lost_until = greater(lost_until, losses->overwritten_until);
        timeline->overwritten_events = greater(timeline->overwritten_events, losses->overwritten);
        timeline->dropped_events = greater(timeline->dropped_events, losses->dropped);
        timeline->event_count += chunk.count;
        timeline->recorded = true;
    }
    uint64_t from = timeline->recorded ? least_number(lost_until, import->end_ticks) : import->end_ticks;
    timeline->complete_from_ns = greater(timeline_ns(import, from), timeline->start_ns);
}

static uint64_t signed_difference(uint64_t number)
{
    return number >> 1 ^ (0 - (number & 1));
}

/* `event` comes with the end of the previous one, and `node` with that of the previous short form. */
static bool take_event(struct cursor *bytes, struct raw_event *event, uint64_t *node)
{
    uint64_t head, difference, duration;
    if (!cursor_number(bytes, &head) ||
        (head == 0 && !(cursor_number(bytes, &event->kind) && cursor_number(bytes, &event->subject))) ||
        !cursor_number(bytes, &difference) || !cursor_number(bytes, &duration))
        return false;
    if (head == 0) {
        event->end += signed_difference(difference);
    } else {
        *node += signed_difference((head - 1) >> 1);
        event->kind = TRACE_EVENT_CALL;
        event->subject = *node * TRACE_NODE_UNIT;
        event->end += difference + ((head - 1) & 1 ? 0 : duration);
    }
    event->start = event->end - duration;
    return duration <= event->end;
}

static uint32_t mark_index(struct decoder *decoder, uint64_t ref)
{
    const struct timeline_import *import = decoder->import;
    uint32_t *count = &import->timeline->mark_name_count;
    const struct text_entry *text = trace_file_entry(import->trace, (trace_ref)ref, TRACE_RECORD_TEXT);
    uint32_t index = map_intern(&decoder->marks, text ? (trace_ref)ref : UINT64_C(1) << 32, *count);
    if (index == *count) {
        decoder->names = grow(decoder->names, &decoder->name_capacity, ++*count, sizeof(*decoder->names));
        decoder->names[index] = text ? arena_copy(import->arena, text->text) : TRACE_OTHER_TEXT;
    }
    return index;
}

/* A live process goes on while it is read. What it did after the clock was read is cut off. */
static void add_event(const struct timeline_import *import, struct event event, uint64_t start, uint64_t end)
{
    if (start > import->end_ticks)
        return;
    event.flags = end > import->end_ticks ? (event.flags & EVENT_ESTIMATED) | EVENT_OPEN : event.flags;
    event.start_ns = timeline_ns(import, start);
    event.duration_ns = timeline_ns(import, least_number(end, import->end_ticks)) - event.start_ns;
    import->timeline->events[import->timeline->event_count++] = event;
}

/* Returns false for a call on a path that is not there. */
static bool add_raw_event(struct decoder *decoder, const struct raw_event *raw)
{
    const struct timeline_import *import = decoder->import;
    if (raw->kind >= COUNT_OF(meanings))
        return true;
    struct event event = {.kind = meanings[raw->kind].kind, .flags = meanings[raw->kind].flags};
    if (event.kind == EVENT_PAUSED)
        decoder->paused_until = greater(decoder->paused_until, raw->end);
    else
        event.subject = event.kind == EVENT_MARK ? mark_index(decoder, raw->subject)
                                                 : timeline_path_at(import, raw->subject);
    if (event.kind == EVENT_CALL && event.subject == 0)
        return raw->start > import->end_ticks;
    /* Its node was read before it ended. */
    if (event.kind == EVENT_CALL && import->sources[event.subject].open_since == raw->start)
        import->sources[event.subject].open_since = 0;
    add_event(import, event, event.kind == EVENT_MARK ? raw->end : raw->start, raw->end);
    return true;
}

static void decode_chunk(struct decoder *decoder, const struct thread_record *entry)
{
    const struct timeline_import *import = decoder->import;
    struct chunk chunk;
    open_chunk(entry, &chunk);
    struct raw_event event = {0};
    uint64_t node = 0, lost = chunk.count;
    for (uint32_t i = 0; i < chunk.count && take_event(&chunk.events, &event, &node); i++)
        lost -= add_raw_event(decoder, &event);
    import->timeline->dropped_events = saturating_add(import->timeline->dropped_events, lost);
    if (lost && !import->trace->in_flux)
        trace_file_note_damage(import->trace, entry->offset);
}

static void add_open_events(const struct decoder *decoder)
{
    const struct timeline_import *import = decoder->import;
    const struct thread_import *thread = import->thread;
    for (uint32_t i = 1; i < import->timeline->path_count; i++)
        if (import->sources[i].open_since)
            add_event(import, (struct event){.kind = EVENT_CALL, .subject = i}, import->sources[i].open_since,
                      UINT64_MAX);

    uint64_t waited = thread_is_sampled(thread) ? open_wait_ticks(thread) : 0;
    uint32_t top = 0;
    while (thread->paths[top].open_child)
        top = thread->paths[top].open_child;
    if (waited)
        add_event(
            import,
            (struct event){.kind = EVENT_BLOCKED, .flags = EVENT_ESTIMATED, .subject = import->numbers[top]},
            saturating_subtract(import->end_ticks, waited), UINT64_MAX);

    if (thread->record->flags & TRACE_THREAD_SUSPENDED && decoder->paused_until)
        add_event(import, (struct event){.kind = EVENT_PAUSED}, decoder->paused_until, UINT64_MAX);
    else if (thread->entry->unseen_pause_ticks)
        add_event(import, (struct event){.kind = EVENT_PAUSED, .flags = EVENT_ESTIMATED},
                  saturating_subtract(import->end_ticks, thread->entry->unseen_pause_ticks), UINT64_MAX);
}

static int compare_events(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    int order = compare_numbers(a->start_ns, b->start_ns);
    if (!order)
        order = compare_numbers(b->duration_ns, a->duration_ns);
    if (!order)
        order = compare_numbers(a->kind, b->kind);
    return order ? order : compare_numbers(a->subject, b->subject);
}

/* A thread notes a pause when it finds it, and the rest of it when it goes on. */
static void join_pauses(struct timeline *timeline)
{
    struct event *pause = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < timeline->event_count; i++) {
        const struct event event = timeline->events[i];
        if (event.kind == EVENT_PAUSED && pause && event.start_ns - pause->start_ns <= pause->duration_ns) {
            pause->duration_ns =
                greater(pause->duration_ns, event.start_ns - pause->start_ns + event.duration_ns);
            pause->flags |= event.flags;
            continue;
        }
        if (event.kind == EVENT_PAUSED)
            pause = &timeline->events[kept];
        timeline->events[kept++] = event;
    }
    timeline->event_count = kept;
}

void import_events(const struct timeline_import *import, bool only_counts)
{
    struct timeline *timeline = import->timeline;
    count_events(import);
    if (only_counts || !timeline->recorded)
        return;
    /* Each path can have an open call, and the thread a wait and a pause. */
    size_t most = timeline->event_count + timeline->path_count + 2;
    timeline->events = arena_allocate(import->arena, most, sizeof(*timeline->events));
    timeline->event_count = 0;
    struct decoder decoder = {.import = import};
    for (const struct thread_record *entry = import->thread->entry->chunks; entry; entry = entry->next)
        decode_chunk(&decoder, entry);
    add_open_events(&decoder);
    qsort(timeline->events, timeline->event_count, sizeof(*timeline->events), compare_events);
    join_pauses(timeline);

    timeline->mark_names = arena_allocate(import->arena, timeline->mark_name_count, sizeof(*decoder.names));
    for (uint32_t i = 0; decoder.names && i < timeline->mark_name_count; i++)
        timeline->mark_names[i] = decoder.names[i];
    free(decoder.names);
    map_deinit(&decoder.marks);
}
