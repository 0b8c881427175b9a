/* Finds the traces in a folder. */
#ifndef IFLAME_POST_READ_FOLDER_H
#define IFLAME_POST_READ_FOLDER_H

#include "post/read/stored.h"
#include "post/support/arena.h"

struct source {
    const char *path;
    bool in_folder; /* the user did not name it */
    struct glance glance;
};

/* Starts zeroed; the caller frees `items`. */
struct sources {
    struct source *items;
    size_t count, capacity;
};

/* Adds `path`, or if it is a folder, what it holds that starts like a trace or is named like one, in the
 * order of the numbers in their names. Earlier runs' NAME.old, hidden files and inner folders are left out.
 * Each trace is followed by those of its workers. A folder without traces is a failure. */
bool sources_add(struct sources *sources, struct arena *arena, const char *path, struct error *error);

/* Adds the traces beside `path` whose names are the same up to the first dot. */
void sources_add_namesakes(struct sources *sources, struct arena *arena, const char *path);

bool is_folder(const char *path);

#endif
