/* The threads of a Chrome trace, and how their events are spelled in it. */
#ifndef IFLAME_POST_WRITE_EXPORT_CHROME_TRACKS_H
#define IFLAME_POST_WRITE_EXPORT_CHROME_TRACKS_H

#include "post/view/lanes.h"
#include "post/write/writer.h"

/* One thread. Its waits and pauses have a row of their own, since they need not nest with its calls. */
struct track {
    const struct timeline *timeline;
    uint64_t offset_ns;    /* see `struct lane` */
    const char *places[2]; /* "pid" and "tid" of the calls' row, and of the waits' */
    struct track_path *paths;
    const char **mark_names;
};

struct tracks {
    struct track *items;
    size_t count;
    const char *metadata; /* the events that name processes and threads, with commas between them */
    struct arena arena;
};

/* Has the selected threads that kept events. The caller frees the arena, which holds everything. */
void tracks_init(struct tracks *tracks, const struct view *view, const struct write_options *options);

static inline bool event_is_wait(const struct event *event)
{
    return event->kind != EVENT_CALL && event->kind != EVENT_MARK;
}

/* Whether the options select the event. */
bool track_shows(const struct track *track, const struct event *event);

/* Prints a comma and the event, with a duration that is no longer than its own. */
void track_print(FILE *out, const struct track *track, const struct event *event, uint64_t duration_ns);

/* The most bytes that that prints. */
size_t track_measure(const struct track *track, const struct event *event);

/* chrome_locks.c: the longest waits for locks that fit into `room` bytes, each event after a comma. The
 * caller frees the text. */
char *spell_lock_waits(const struct tracks *tracks, const struct view *view, uint64_t room,
                       uint64_t *dropped);

#endif
