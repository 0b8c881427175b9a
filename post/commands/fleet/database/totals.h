/* The sums of the stored fields for each path: as a trace has them, or as the server adds them up. */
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

/* NULL if there is no such path. */
const struct path_total *totals_find(const struct totals *totals, uint64_t path);

bool path_total_is_zero(const struct path_total *total);

/* Whether all sums agree. A missing path is one of zeros. */
bool totals_agree(const struct totals *one, const struct totals *other);

/* Adds the sums of the points that meet an InfluxQL condition. `prefix` goes before each field's name. */
bool totals_add_stored(struct totals *totals, struct influx *influx, const char *prefix,
                       const char *condition, struct error *error);

#endif
