/* The figures of each call path, by the hash that the database knows the path by. A push makes one such table
 * from a trace and one from the server's sums, and sends their difference. A pull makes a tree from the
 * server's. */
#ifndef IFLAME_POST_COMMANDS_FLEET_DATABASE_TOTALS_H
#define IFLAME_POST_COMMANDS_FLEET_DATABASE_TOTALS_H

#include "post/commands/fleet/database/schema.h"
#include "post/commands/fleet/influx/client.h"

/* A sum over a part of a process's life can be negative. */
struct path_total {
    uint64_t path, parent, frame; /* hashes; all 0 for the root */
    uint64_t traits;
    int64_t values[PATH_FIELD_COUNT];
};

/* Starts zeroed. */
struct totals {
    struct path_total *items; /* moves when a path is added */
    uint32_t count;
    size_t capacity;
    struct map by_path;
    int64_t run_values[RUN_FIELD_COUNT];
};

/* Leaves it zeroed. */
void totals_deinit(struct totals *totals);

/* Adds an empty path if there is none. */
struct path_total *totals_at(struct totals *totals, uint64_t path, uint64_t parent, uint64_t frame);

/* Returns `empty_path_total`, which is all zeros, if there is no such path. */
extern const struct path_total empty_path_total;
const struct path_total *totals_find(const struct totals *totals, uint64_t path);

/* Whether all sums agree. */
bool path_totals_agree(const struct path_total *one, const struct path_total *other);
bool totals_agree(const struct totals *one, const struct totals *other);

/* Adds the sums of the points that meet an InfluxQL condition. `prefix` goes before each field's name. */
bool totals_add_stored(struct totals *totals, struct influx *influx, const char *prefix,
                       const char *condition, struct error *error);

#endif
