/* Decodes a thread's chunks of events, and adds the events that had not ended. */
#include "post/read/recorded/file/events.h"
#include "post/read/recorded/locks/locks.h"
#include "post/read/recorded/timeline/timeline.h"

#include <stdlib.h>

struct decoder {
    const struct timeline_import *import;
    struct map marks; /* from a text's reference to its index among the names */
    const char **names;
    size_t name_capacity;
    struct lock_span *lock_spans;
    size_t lock_span_capacity;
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

static void count_events(const struct timeline_import *import)
{
    struct timeline *timeline = import->timeline;
    uint64_t lost_until = 0;
    for (size_t i = 0; i < import->thread->entry->chunk_count; i++) {
        const struct chunk_entry *chunk = &import->thread->entry->chunks[i];
        if (chunk->is_torn) {
            lost_until = greatest_number(lost_until, chunk->record.closed_ticks);
            /* A process can also be killed while it empties one. */
            if (import->trace->header.state != TRACE_STATE_RUNNING && !import->thread->record->running)
                trace_file_note_mismatch(import->trace, chunk->ref);
        }
        const struct trace_losses *losses = &chunk->record.losses;
        lost_until = greatest_number(lost_until, losses->overwritten_until);
        timeline->overwritten_events = greatest_number(timeline->overwritten_events, losses->overwritten);
        timeline->dropped_events = greatest_number(timeline->dropped_events, losses->dropped);
        timeline->event_count += chunk->count;
        timeline->recorded = true;
    }
    uint64_t from = timeline->recorded ? least_number(lost_until, import->end_ticks) : import->end_ticks;
    timeline->complete_from_ns = greatest_number(ns_from_start(import->trace, from), timeline->start_ns);
}

static uint32_t mark_index(struct decoder *decoder, uint64_t ref)
{
    const struct timeline_import *import = decoder->import;
    uint32_t *count = &import->timeline->mark_name_count;
    const struct text_entry *text = trace_file_entry(import->trace, (trace_ref)ref, TRACE_RECORD_TEXT);
    uint32_t index = map_intern(&decoder->marks, text ? (trace_ref)ref : UINT64_C(1) << 32, *count);
    if (index == *count)
        APPEND_TO(decoder->names, *count, decoder->name_capacity,
                  text ? arena_copy(import->arena, text->text) : TRACE_OTHER_TEXT);
    return index;
}

/* A live process goes on while it is read. What it did after the clock was read is cut off. */
static void add_event(const struct timeline_import *import, struct event event, uint64_t start, uint64_t end)
{
    if (start > import->end_ticks)
        return;
    event.flags = end > import->end_ticks ? (event.flags & EVENT_ESTIMATED) | EVENT_OPEN : event.flags;
    event.start_ns = ns_from_start(import->trace, start);
    event.duration_ns = ns_from_start(import->trace, least_number(end, import->end_ticks)) - event.start_ns;
    import->timeline->events[import->timeline->event_count++] = event;
}

/* Returns its path. */
static uint32_t add_lock_span(struct decoder *decoder, const struct lock_account_entry *account, bool is_hold,
                              uint64_t start_ns, uint64_t end_ns)
{
    const struct timeline_import *import = decoder->import;
    uint32_t path = import->numbers[path_of_lock_account(import->thread, account)];
    start_ns = greatest_number(start_ns, import->since_ns);
    end_ns = least_number(end_ns, import->timeline->end_ns);
    if (start_ns < end_ns)
        APPEND_TO(decoder->lock_spans, import->timeline->lock_span_count, decoder->lock_span_capacity,
                  (struct lock_span){start_ns, end_ns - start_ns,
                                     &import->thread->import->locks[account->lock->entry.index], path,
                                     is_hold});
    return path;
}

/* In a thread that was not sampled, nothing else shows that it waited. */
static void add_lock_event(struct decoder *decoder, const struct raw_event *raw)
{
    const struct timeline_import *import = decoder->import;
    const struct lock_account_entry *account =
        trace_file_entry(import->trace, (trace_ref)raw->subject, TRACE_RECORD_LOCK_ACCOUNT);
    if (!account)
        return;
    uint32_t path =
        add_lock_span(decoder, account, raw->kind == TRACE_EVENT_LOCK_HOLD,
                      ns_from_start(import->trace, raw->start), ns_from_start(import->trace, raw->end));
    if (raw->kind == TRACE_EVENT_LOCK_WAIT && !thread_is_sampled(import->thread))
        add_event(import, (struct event){.kind = EVENT_BLOCKED, .subject = path}, raw->start, raw->end);
}

/* Returns false for a call on a path that is not there. */
static bool add_raw_event(struct decoder *decoder, const struct raw_event *raw)
{
    const struct timeline_import *import = decoder->import;
    if (raw->kind == TRACE_EVENT_LOCK_WAIT || raw->kind == TRACE_EVENT_LOCK_HOLD) {
        add_lock_event(decoder, raw);
        return true;
    }
    if (raw->kind >= COUNT_OF(meanings))
        return true;
    struct event event = {.kind = meanings[raw->kind].kind, .flags = meanings[raw->kind].flags};
    if (event.kind == EVENT_PAUSED)
        decoder->paused_until = greatest_number(decoder->paused_until, raw->end);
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

static void decode_chunk(struct decoder *decoder, const struct chunk_entry *chunk)
{
    const struct timeline_import *import = decoder->import;
    uint64_t lost = chunk->count;
    for (struct event_reader reader = events_of_chunk(chunk); read_next_event(&reader);)
        lost -= add_raw_event(decoder, &reader.event);
    saturating_add_to(&import->timeline->dropped_events, lost);
    if (lost)
        trace_file_note_mismatch(import->trace, chunk->ref);
}

static void add_open_events(const struct decoder *decoder)
{
    const struct timeline_import *import = decoder->import;
    const struct thread_import *thread = import->thread;
    for (uint32_t i = 1; i < import->timeline->path_count; i++)
        if (import->sources[i].open_since)
            add_event(import, (struct event){.kind = EVENT_CALL, .subject = i}, import->sources[i].open_since,
                      UINT64_MAX);

    uint32_t top = import->numbers[innermost_open_path(thread)];
    if (thread->open_wait_ticks)
        add_event(import, (struct event){.kind = EVENT_BLOCKED, .flags = EVENT_ESTIMATED, .subject = top},
                  saturating_subtract(import->end_ticks, thread->open_wait_ticks), UINT64_MAX);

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
                greatest_number(pause->duration_ns, event.start_ns - pause->start_ns + event.duration_ns);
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
    for (size_t i = import->thread->entry->chunk_count; i-- > 0;)
        decode_chunk(&decoder, &import->thread->entry->chunks[i]);
    add_open_events(&decoder);
    for (const struct lock_account_entry *account = import->thread->entry->lock_accounts; account;
         account = account->next_of_thread)
        add_lock_span(&decoder, account, account->is_holding,
                      saturating_subtract(timeline->end_ns, account->open_ns), timeline->end_ns);
    timeline->lock_spans = move_to_profile(import->thread->import, decoder.lock_spans,
                                           timeline->lock_span_count, sizeof(*decoder.lock_spans));
    qsort(timeline->events, timeline->event_count, sizeof(*timeline->events), compare_events);
    join_pauses(timeline);

    timeline->mark_names = move_to_profile(import->thread->import, decoder.names, timeline->mark_name_count,
                                           sizeof(*decoder.names));
    map_deinit(&decoder.marks);
}
