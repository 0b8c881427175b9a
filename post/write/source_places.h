/* Finds a source file that is no longer where debug information says: the checkout has moved, or the program
 * was built on another machine. */
#ifndef IFLAME_POST_WRITE_SOURCE_PLACES_H
#define IFLAME_POST_WRITE_SOURCE_PLACES_H

#include "post/support/arena.h"

struct source_move {
    const char *from, *to; /* folders */
};

/* What the user has said about the sources. Starts zeroed. */
struct source_places {
    struct source_move *moves;
    size_t move_count;
    const char *folders; /* separated by colons, or NULL */
};

/* Returns the next folder of such a list and steps past it, or returns NULL at the end. */
const char *next_folder(struct arena *arena, const char **list);

/* Returns the path to read for the `recorded` one: by the first move that leads to a file; or else the
 * longest end of it that is a file in one of the folders; or else `recorded` itself. */
const char *find_source(struct arena *arena, const struct source_places *places, const char *recorded);

#endif
