/* How profiles are laid out in a database; docs/fleet.md explains it. There are three measurements. One has a
 * point for each call path that has grown since its process's previous push, so that the sum over a range of
 * time is the profile of that range. One has the names of the frames. The third, the "ledger", has a point
 * for each push.
 *
 * Databases outlive releases, so add to the ends of these tables, and never change a name, a position or a
 * hash. */
#ifndef IFLAME_POST_COMMANDS_FLEET_DATABASE_SCHEMA_H
#define IFLAME_POST_COMMANDS_FLEET_DATABASE_SCHEMA_H

#include "post/model/run.h"

#define PATHS_MEASUREMENT "iflame"
#define FRAMES_MEASUREMENT "iflame_frame"
#define LEDGER_MEASUREMENT "iflame_push"
/* Before a field's name: its whole value at a checkpoint, instead of its growth. */
#define CHECKPOINT_PREFIX "total_"

enum { PATH_FIELD_COUNT = 15, RUN_FIELD_COUNT = 11, ROOT_PATH = 0 };

extern const struct path_field {
    const char *name;
    enum metric metric;
    bool is_level; /* it may fall without anything having been wrong */
} path_fields[PATH_FIELD_COUNT];

extern const struct run_field {
    const char *name;
    size_t offset; /* of a uint64_t in struct run */
} run_fields[RUN_FIELD_COUNT];

uint64_t path_hash(uint64_t parent_path, uint64_t frame_id);

/* Reads what format_id() wrote. */
bool parse_id(const char *text, uint64_t *id);

/* The field "traits" has a bit for each metric that is known on a path, and for each of its marks. */
uint64_t traits_of(const struct measures *measures);
void traits_apply(uint64_t traits, struct measures *measures);

/* Encodes a user's key, and moves it out of the way of ours and InfluxDB's. */
const char *stored_tag_key(struct arena *arena, const char *key);

/* The reverse, or NULL for a key that only the layout uses. */
const char *shown_tag_key(struct arena *arena, const char *stored);

#endif
