#include "post/write/export/chrome_tracks.h"

#include "post/support/numbers.h"
#include "post/support/text.h"
#include "post/write/json_values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NS_PER_US = 1000, PIECES_MAX = 11 };

/* Linux gives no process or thread an id as high as this. */
enum { FIRST_SPARE_ID = 1 << 22 };

struct track_path {
    const char *name;   /* as JSON; NULL if its calls are not shown */
    const char *labels; /* as JSON, or NULL */
    uint32_t depth;     /* among the calls that are shown */
    bool is_in_focus;
    bool is_selected; /* by its labels */
};

struct ids {
    struct map taken;
    uint32_t spares_used;
};

struct builder {
    struct arena *arena;
    const struct write_options *options;
    const char **names; /* for each frame, as JSON; NULL unless the view has it */
    struct ids pids, tids;
    struct text_buffer metadata;
    const char *separator;
};

/* Runs can have had the same ids. 0 asks for a spare one. */
static uint32_t claim_id(struct ids *ids, uint32_t id)
{
    while (!id || map_has(&ids->taken, id))
        id = FIRST_SPARE_ID + ids->spares_used++;
    map_add(&ids->taken, id);
    return id;
}

static void add_metadata(struct builder *builder, const char *place, const char *name, const char *key,
                         const char *value)
{
    fprintf(builder->metadata.stream, "%s{\"name\":\"%s\",\"ph\":\"M\",%s,\"ts\":0,\"args\":{\"%s\":%s}}",
            builder->separator, name, place, key, value);
    builder->separator = ",\n";
}

static const char *spell_place(struct builder *builder, uint32_t pid, uint32_t tid)
{
    return arena_print(builder->arena, "\"pid\":%u,\"tid\":%u", pid, tid);
}

static const char *add_row(struct builder *builder, uint32_t pid, uint32_t tid, const char *name)
{
    const char *place = spell_place(builder, pid, claim_id(&builder->tids, tid));
    add_metadata(builder, place, "thread_name", "name", quote_json(builder->arena, name));
    add_metadata(builder, place, "thread_sort_index", "sort_index",
                 arena_print(builder->arena, "%zu", builder->tids.taken.count));
    return place;
}

static uint32_t add_process(struct builder *builder, const struct run *run)
{
    uint32_t pid = claim_id(&builder->pids, run->pid);
    const char *name = run_title(run);
    if (run->has_rank)
        name = arena_print(builder->arena, "rank %u: %s", run->rank, name);
    add_metadata(builder, spell_place(builder, pid, pid), "process_name", "name",
                 quote_json(builder->arena, name));
    return pid;
}

static void choose_paths(struct builder *builder, struct track *track, const struct thread *thread)
{
    const struct write_options *options = builder->options;
    struct arena *arena = builder->arena;
    const struct timeline_path *paths = track->timeline->paths;
    track->paths = arena_allocate(arena, (size_t)track->timeline->path_count + 1, sizeof(*track->paths));
    track->paths[0].is_selected = thread->selected;
    for (uint32_t i = 1; i < track->timeline->path_count; i++) {
        struct track_path *path = &track->paths[i];
        *path = track->paths[paths[i].parent];
        if (paths[i].labels != paths[paths[i].parent].labels) {
            const char *labels = label_set_text(arena, paths[i].labels);
            path->labels = labels ? quote_json(builder->arena, labels) : NULL;
            path->is_selected = thread_part_is_selected(thread, paths[i].labels);
        }
        path->is_in_focus |= !options->chosen_frames || options->chosen_frames[paths[i].frame];
        path->name = path->is_in_focus && path->is_selected ? builder->names[paths[i].frame] : NULL;
        path->depth += path->name != NULL;
        if (options->max_depth && path->depth > options->max_depth)
            path->name = NULL;
    }
}

static bool shows_waits(const struct track *track)
{
    const struct event *events = track->timeline->events;
    for (size_t i = 0; i < track->timeline->event_count; i++)
        if (event_is_wait(&events[i]) && track_shows(track, &events[i]))
            return true;
    return false;
}

static void init_track(struct track *track, struct builder *builder, const struct lane *lane, uint32_t pid)
{
    struct arena *arena = builder->arena;
    const struct thread *thread = lane->thread;
    *track = (struct track){.timeline = thread->timeline, .offset_ns = lane->offset_ns};
    choose_paths(builder, track, thread);
    track->mark_names = arena_allocate(arena, (size_t)track->timeline->mark_name_count + 1, sizeof(char *));
    for (uint32_t i = 0; i < track->timeline->mark_name_count; i++)
        track->mark_names[i] = quote_json(builder->arena, track->timeline->mark_names[i]);

    SCOPED_FREE char *label = thread_label(thread);
    bool name_suffices = thread->name && *thread->name && thread->thread_count == 1;
    track->places[0] = add_row(builder, pid, thread->tid, name_suffices ? thread->name : label);
    if (shows_waits(track))
        track->places[1] = add_row(builder, pid, 0, arena_print(arena, "%s waits", label));
}

void tracks_init(struct tracks *tracks, const struct view *view, const struct write_options *options)
{
    *tracks = (struct tracks){0};
    struct builder builder = {.arena = &tracks->arena, .options = options, .separator = ""};
    builder.names = allocate(view->profile->frames.count, sizeof(*builder.names));
    for (uint32_t i = 1; i < view->node_count; i++)
        if (!builder.names[view->nodes[i].frame])
            builder.names[view->nodes[i].frame] = quote_json(&tracks->arena, view_name(view, i));

    struct lanes lanes = list_lanes(view->profile);
    tracks->items = arena_allocate(&tracks->arena, lanes.count + 1, sizeof(*tracks->items));
    text_buffer_open(&builder.metadata);
    const struct run *run = NULL;
    uint32_t pid = 0;
    for (size_t i = 0; i < lanes.count; i++) {
        const struct lane *lane = &lanes.items[i];
        if (!lane->thread->timeline->events || !lane->thread->timeline->event_count)
            continue;
        if (lane->run != run)
            pid = add_process(&builder, run = lane->run);
        init_track(&tracks->items[tracks->count++], &builder, lane, pid);
    }
    SCOPED_FREE char *metadata = text_buffer_close(&builder.metadata);
    tracks->metadata = arena_copy(&tracks->arena, metadata);
    free(lanes.items);
    free(builder.names);
    map_deinit(&builder.pids.taken);
    map_deinit(&builder.tids.taken);
}

bool track_shows(const struct track *track, const struct event *event)
{
    if (event->kind == EVENT_MARK || event->kind == EVENT_PAUSED)
        return true;
    const struct track_path *path = &track->paths[event->subject];
    if (event->kind == EVENT_CALL)
        return path->name != NULL;
    return path->is_selected && (path->is_in_focus || event->subject == 0);
}

/* An event's text, but for its two times, as pieces that end with NULL. Most events are measured twice and
 * printed once, so they are never put together in memory. */
struct spelling {
    const char *pieces[PIECES_MAX + 1];
};

static struct spelling spell(const struct track *track, const struct event *event)
{
    static const struct {
        const char *name, *kind;
    } kinds[EVENT_KIND_COUNT] = {
        [EVENT_CALL] = {NULL, ",\"ph\":\"X\","},
        [EVENT_BLOCKED] = {"\"blocked\"", ",\"cat\":\"wait\",\"ph\":\"X\","},
        [EVENT_PREEMPTED] = {"\"preempted\"", ",\"cat\":\"wait\",\"ph\":\"X\","},
        [EVENT_MARK] = {NULL, ",\"cat\":\"mark\",\"ph\":\"i\",\"s\":\"t\","},
        [EVENT_PAUSED] = {"\"recording paused\"", ",\"cat\":\"pause\",\"ph\":\"X\","},
    };
    static const char *const notes[] = {
        NULL,
        "\"open\"",
        "\"estimated\"",
        "\"open, estimated\"",
        "\"suspended\"",
        "\"open, suspended\"",
        "\"estimated, suspended\"",
        "\"open, estimated, suspended\"",
    };
    _Static_assert(EVENT_OPEN == 1 && EVENT_ESTIMATED == 2 && EVENT_SUSPENDED == 4, "they index the notes");
    static const char *const keys[][2] = {
        {",\"args\":{\"in\":", NULL},
        {",\"args\":{\"labels\":", ",\"labels\":"},
        {",\"args\":{\"notes\":", ",\"notes\":"},
    };
    bool has_path = event->kind != EVENT_MARK && event->kind != EVENT_PAUSED;
    const struct track_path *path = &track->paths[has_path ? event->subject : 0];
    const char *name = event->kind == EVENT_CALL   ? path->name
                       : event->kind == EVENT_MARK ? track->mark_names[event->subject]
                                                   : kinds[event->kind].name;
    const char *values[] = {event_is_wait(event) ? path->name : NULL, path->labels,
                            notes[event->flags % COUNT_OF(notes)]};

    struct spelling spelling = {
        {",\n{\"name\":", name, kinds[event->kind].kind, track->places[event_is_wait(event)]}};
    const char **arguments = &spelling.pieces[4], **end = arguments;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (values[i]) {
            end[0] = keys[i][end > arguments];
            end[1] = values[i];
            end += 2;
        }
    }
    *end = end > arguments ? "}" : NULL;
    return spelling;
}

static void print_time(FILE *out, const char *key, uint64_t ns)
{
    fprintf(out, ",\"%s\":%" PRIu64 ".%03u", key, ns / NS_PER_US, (unsigned)(ns % NS_PER_US));
}

static size_t measure_time(const char *key, uint64_t ns)
{
    size_t size = strlen(key) + strlen(",\"\":0.000");
    for (uint64_t us = ns / NS_PER_US; us >= 10; us /= 10)
        size++;
    return size;
}

void track_print(FILE *out, const struct track *track, const struct event *event, uint64_t duration_ns)
{
    const struct spelling spelling = spell(track, event);
    for (size_t i = 0; spelling.pieces[i]; i++)
        fputs(spelling.pieces[i], out);
    print_time(out, "ts", saturating_add(track->offset_ns, event->start_ns));
    if (event->kind != EVENT_MARK)
        print_time(out, "dur", duration_ns);
    fputc('}', out);
}

size_t track_measure(const struct track *track, const struct event *event)
{
    const struct spelling spelling = spell(track, event);
    size_t size = measure_time("ts", saturating_add(track->offset_ns, event->start_ns)) + strlen("}");
    for (size_t i = 0; spelling.pieces[i]; i++)
        size += strlen(spelling.pieces[i]);
    return size + (event->kind == EVENT_MARK ? 0 : measure_time("dur", event->duration_ns));
}
