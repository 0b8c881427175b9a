/* A pull selects points by their tags and times, and has the reader of one layout make a run of their sums. A
 * layout is a way of storing profiles in InfluxDB: iflame's own, or that of another profiler. */
#ifndef IFLAME_POST_COMMANDS_FLEET_PULL_SELECTION_H
#define IFLAME_POST_COMMANDS_FLEET_PULL_SELECTION_H

#include "post/commands/fleet/influx/client.h"
#include "post/model/profile.h"

struct selection {
    /* A point has one of these values for each of their keys. An empty value matches where there is none. */
    struct label_set tags;
    bool has_from, has_to;
    int64_t from, to; /* the second is the first moment that is left out */
};

/* What a layout's reader is given. It owns none of it. */
struct pull {
    struct influx *influx;
    const char *condition; /* in InfluxQL */
    struct profile *profile;
    const char *label; /* "http://host:8086 (NAME)", which the run has for its input */
    struct error *error;
};

struct layout_reader {
    const char *name;   /* as --layout takes it */
    const char *source; /* for FROM: what has a point for each time and set of tags that has data */
    const char *field;  /* that each of those points has */
    bool encodes_tags;  /* as stored_tag_key() and influx_encode() do */

    /* Adds a run of the points that meet the condition, or none if there is none. */
    bool (*read)(const struct pull *pull);
};

extern const struct layout_reader native_reader, jvm_reader;

const char *selection_condition(struct arena *arena, const struct selection *selection,
                                const struct layout_reader *layout);

/* Appends lines that say which tags the layout's data has, and when that of the selected tags is from. */
bool describe_stored(FILE *out, struct influx *influx, const struct selection *selection,
                     const struct layout_reader *layout, struct error *error);

#endif
