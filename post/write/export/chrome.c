/* The timeline as Chrome's trace events, for Perfetto. Past its budget it drops the shortest events, which
 * keeps the whole span of time, and the callers of every call that stays. */
#include "post/support/numbers.h"
#include "post/write/export/chrome_tracks.h"
#include "post/write/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SIZE_LIMIT = 128 << 20, FRAME_SIZE = 1024 /* more than all but the events takes */ };

/* Events are ranked by the leading bits of their duration. Marks come above them all. */
enum { RANK_BITS = 6, MARK_RANK = 64 << RANK_BITS };

struct kept_event {
    uint64_t start_ns;
    const struct event *event;
    size_t track;
};

struct selection {
    struct kept_event *items;
    size_t count, capacity;
    uint64_t dropped, dropped_marks;
    uint64_t longest_dropped_ns;
};

static size_t rank_event(const struct event *event)
{
    if (event->kind == EVENT_MARK)
        return MARK_RANK;
    uint64_t ns = event->duration_ns;
    int shift = ns >> RANK_BITS ? 63 - __builtin_clzll(ns) - RANK_BITS : 0;
    return ((size_t)shift << RANK_BITS) + (size_t)(ns >> shift);
}

/* Returns the rank above which all events fit, and leaves in `room` what remains for that rank's own. */
static size_t find_cut(const struct tracks *tracks, uint64_t *room)
{
    SCOPED_FREE uint64_t *sizes = allocate(MARK_RANK + 1, sizeof(*sizes));
    for (const struct track *track = tracks->items; track < tracks->items + tracks->count; track++) {
        const struct event *events = track->timeline->events;
        for (size_t i = 0; i < track->timeline->event_count; i++)
            if (track_shows(track, &events[i]))
                sizes[rank_event(&events[i])] += track_measure(track, &events[i]);
    }
    size_t cut = MARK_RANK;
    for (; cut > 0 && sizes[cut] <= *room; cut--)
        *room -= sizes[cut];
    return cut;
}

static bool take_room(uint64_t *room, size_t size)
{
    bool fits = size <= *room;
    *room = fits ? *room - size : 0;
    return fits;
}

static void drop(struct selection *selection, const struct event *event)
{
    selection->dropped++;
    selection->dropped_marks += event->kind == EVENT_MARK;
    selection->longest_dropped_ns = greatest_number(selection->longest_dropped_ns, event->duration_ns);
}

static int compare_events(const void *left, const void *right)
{
    const struct kept_event *a = left;
    const struct kept_event *b = right;
    if (a->start_ns != b->start_ns)
        return compare_numbers(a->start_ns, b->start_ns);
    if (a->track != b->track)
        return compare_numbers(a->track, b->track);
    if (a->event->duration_ns != b->event->duration_ns)
        return compare_numbers(b->event->duration_ns, a->event->duration_ns);
    return compare_numbers((uintptr_t)a->event, (uintptr_t)b->event);
}

static struct selection select_events(const struct tracks *tracks, uint64_t room)
{
    struct selection selection = {0};
    selection.items = grow(NULL, &selection.capacity, 1, sizeof(*selection.items));
    size_t cut = find_cut(tracks, &room);
    for (size_t i = 0; i < tracks->count; i++) {
        const struct track *track = &tracks->items[i];
        const struct event *end = track->timeline->events + track->timeline->event_count;
        for (const struct event *event = track->timeline->events; event < end; event++) {
            if (!track_shows(track, event))
                continue;
            size_t rank = rank_event(event);
            if (rank < cut || (rank == cut && !take_room(&room, track_measure(track, event)))) {
                drop(&selection, event);
                continue;
            }
            APPEND(&selection,
                   (struct kept_event){saturating_add(track->offset_ns, event->start_ns), event, i});
        }
    }
    qsort(selection.items, selection.count, sizeof(*selection.items), compare_events);
    return selection;
}

/* The ends of the events that are open on one row, from the outermost. */
struct row {
    uint64_t *ends;
    size_t depth, capacity;
};

/* Cuts the duration to end with the event that it starts in: Perfetto discards one that sticks out. */
static uint64_t nest(struct row *row, uint64_t start_ns, uint64_t duration_ns)
{
    while (row->depth && row->ends[row->depth - 1] <= start_ns)
        row->depth--;
    uint64_t end_ns = saturating_add(start_ns, duration_ns);
    if (row->depth)
        end_ns = least_number(end_ns, row->ends[row->depth - 1]);
    APPEND_TO(row->ends, row->depth, row->capacity, end_ns);
    return end_ns - start_ns;
}

/* Returns how many were cut. */
static uint64_t print_events(FILE *out, const struct tracks *tracks, const struct selection *selection)
{
    uint64_t shortened = 0;
    SCOPED_FREE struct row *rows = allocate(2 * tracks->count, sizeof(*rows));
    for (size_t i = 0; i < selection->count && !ferror(out); i++) {
        const struct kept_event *kept = &selection->items[i];
        struct row *row = &rows[2 * kept->track + event_is_wait(kept->event)];
        uint64_t duration_ns = nest(row, kept->start_ns, kept->event->duration_ns);
        shortened += duration_ns != kept->event->duration_ns;
        track_print(out, &tracks->items[kept->track], kept->event, duration_ns);
    }
    for (size_t i = 0; i < 2 * tracks->count; i++)
        free(rows[i].ends);
    return shortened;
}

static const char *describe_drop(struct arena *arena, const struct selection *selection, uint64_t limit)
{
    const char *marks =
        arena_print(arena, "all calls and waits, and %s mark%s", format_count(selection->dropped_marks).text,
                    plural(selection->dropped_marks));
    const char *shortest = arena_print(arena, "the shortest, none longer than %s",
                                       format_duration((double)selection->longest_dropped_ns).text);
    return arena_print(arena, "dropped %s of %s events to fit %s: %s", format_count(selection->dropped).text,
                       format_count(selection->dropped + selection->count).text, format_size(limit).text,
                       selection->dropped_marks ? marks : shortest);
}

static void note_gaps(struct profile *profile, const char *dropped, const struct timeline_gaps *gaps)
{
    if (dropped)
        profile_notice(profile, NOTICE_WARNING,
                       "--chrome %s. Raise --max-size, or choose less with --thread, --focus or --hide.",
                       dropped);
    if (gaps->overwritten_events)
        profile_notice(profile, NOTICE_HINT,
                       "the timeline is complete only from %s: %s earlier events were overwritten. "
                       "IFLAME_TIMELINE=all keeps them.",
                       format_duration((double)gaps->complete_from_ns).text,
                       format_count(gaps->overwritten_events).text);
    if (gaps->dropped_events)
        profile_notice(profile, NOTICE_WARNING, "the timeline lost %s event%s while it was recorded",
                       format_count(gaps->dropped_events).text, plural(gaps->dropped_events));
    if (gaps->untimed_calls)
        profile_notice(profile, NOTICE_HINT,
                       "the timeline lacks %s call%s that the run only counted. IFLAME_TIMING=all times "
                       "frequent short calls too, and building with --iflame-time-all the briefest.",
                       format_count(gaps->untimed_calls).text, plural(gaps->untimed_calls));
}

static void print_trace(FILE *out, struct tracks *tracks, const struct view *view, uint64_t limit,
                        struct profile *notices)
{
    uint64_t room = limit - FRAME_SIZE - strlen(tracks->metadata), dropped_lock_waits;
    SCOPED_FREE char *lock_waits = spell_lock_waits(tracks, view, room / 4, &dropped_lock_waits);
    if (notices && dropped_lock_waits)
        profile_notice(notices, NOTICE_WARNING,
                       "--chrome names no lock or holder for the %s shortest waits. Raise --max-size.",
                       format_count(dropped_lock_waits).text);
    struct selection selection = select_events(tracks, room - strlen(lock_waits));
    struct timeline_gaps gaps = {0};
    for (const struct track *track = tracks->items; track < tracks->items + tracks->count; track++)
        timeline_gaps_add(&gaps, track->timeline, track->offset_ns);
    const char *dropped = selection.dropped ? describe_drop(&tracks->arena, &selection, limit) : NULL;
    fprintf(out, "{\"traceEvents\":[\n%s", tracks->metadata);
    /* Viewers hide `otherData`, but show an instant. */
    if (dropped)
        fprintf(out, ",\n{\"name\":\"iflame %s\",\"cat\":\"iflame\",\"ph\":\"i\",\"s\":\"g\",%s,\"ts\":0}",
                dropped, tracks->items[0].places[0]);
    uint64_t shortened = print_events(out, tracks, &selection);
    fputs(lock_waits, out);
    fprintf(out,
            "\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":{\"version\":\"iflame " IFLAME_VERSION "\","
            "\"events\":%zu,\"dropped_events\":%" PRIu64 ",\"longest_dropped_ns\":%" PRIu64
            ",\"shortened_events\":%" PRIu64 ",\"overwritten_events\":%" PRIu64
            ",\"complete_from_ns\":%" PRIu64 ",\"lost_events\":%" PRIu64 ",\"untimed_calls\":%" PRIu64 "}}\n",
            selection.count, selection.dropped, selection.longest_dropped_ns, shortened,
            gaps.overwritten_events, gaps.complete_from_ns, gaps.dropped_events, gaps.untimed_calls);
    if (notices)
        note_gaps(notices, dropped, &gaps);
    free(selection.items);
}

static const char *how_to_get_timeline(const struct run *run)
{
    if (run->is_imported)
        return "An imported profile has only totals. Use --speedscope or --pprof.";
    if (run->sampling.without_hooks)
        return "Build without --iflame-no-hooks and run again, or use --speedscope.";
    if (run->timing == RUN_TIMING_OFF)
        return "Run the program again without IFLAME_TIMING=off, or use --speedscope.";
    return "Name the trace that the program wrote, in a run without IFLAME_TIMELINE=off, or use "
           "--speedscope.";
}

bool write_chrome(FILE *out, const struct view *view, const struct write_options *options,
                  struct error *error)
{
    const struct run *run = view->profile->runs;
    uint64_t limit = options->size_limit ? options->size_limit : DEFAULT_SIZE_LIMIT;
    struct tracks tracks;
    tracks_init(&tracks, view, options);
    size_t least = FRAME_SIZE + strlen(tracks.metadata);
    bool can_write = tracks.count && least <= limit;
    if (can_write)
        print_trace(out, &tracks, view, limit, options->notices);
    else if (!tracks.count)
        fail(error, how_to_get_timeline(run), "%s: --chrome needs a timeline, and this input has none",
             run->input);
    else
        fail(error, "Raise --max-size, or choose threads with --thread.",
             "%s: the names of the threads alone take %s, which is more than --max-size", run->input,
             format_size(least).text);
    arena_deinit(&tracks.arena);
    return can_write;
}
