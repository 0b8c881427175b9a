/* The locks as JSON, for --json and for the viewer. docs/data.md explains the fields. */
#ifndef IFLAME_POST_WRITE_LOCK_FACTS_H
#define IFLAME_POST_WRITE_LOCK_FACTS_H

#include "post/view/locks.h"

#include <jansson.h>

/* Returns a new array, or null if no locks were observed. `path_limit` is for each lock and role; 0 is none.
 */
json_t *locks_to_json(const struct view *view, const bool *chosen_frames, size_t path_limit);

#endif
