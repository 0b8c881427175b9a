/* Turns the paths that the user names into *sources*, the files to read: a folder stands for the traces in
 * it. A source borrows its path, from the caller or from the arena that is passed in. */
#ifndef IFLAME_POST_READ_FOLDER_H
#define IFLAME_POST_READ_FOLDER_H

#include "post/read/stored.h"
#include "post/support/arena.h"

struct source {
    const char *path;
    bool in_folder; /* the user did not name it */
    struct glance glance;
};

/* Whether it is the first trace of a run that took the wanted name, such as trace.bin, and no snapshot. */
static inline bool source_holds_name(const struct source *source)
{
    const struct trace_header *header = &source->glance.header;
    return source->glance.is_recorded && header->name_holder && header->name_holder == header->trace_id &&
           header->state != TRACE_STATE_SNAPSHOT;
}

/* Starts zeroed; the caller frees `items`. */
struct sources {
    struct source *items;
    size_t count, capacity;
};

/* Adds `path`, or if it is a folder, what it holds that starts like a trace or is named like one. Recorded
 * traces come first, in the order of the numbers in their names, each followed by those of its workers.
 * Earlier runs' NAME.old, hidden files and inner folders are left out. A folder without traces is a failure.
 */
bool sources_add(struct sources *sources, struct arena *arena, const char *path, struct error *error);

/* The same for a path that is known to be no folder. */
void sources_add_file(struct sources *sources, const char *path);

/* Adds the traces beside `path` whose names are the same up to the first dot. */
void sources_add_namesakes(struct sources *sources, struct arena *arena, const char *path);

bool is_folder(const char *path);

#endif
