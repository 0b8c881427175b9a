/* What the writers of other tools' formats share. */
#ifndef IFLAME_POST_WRITE_EXPORT_COMMON_H
#define IFLAME_POST_WRITE_EXPORT_COMMON_H

#include "post/model/metric_names.h"
#include "post/write/export/export.h"

#include <jansson.h>

/* A metric of the view, under the names that pprof has for it. */
struct column {
    enum metric metric;
    const char *name;
    const char *unit;
    uint32_t decimals; /* its values are multiplied by ten to this power */
};

struct columns {
    struct column items[METRIC_NAME_COUNT];
    size_t count;
    size_t weight; /* the index of the view's weight */
};

/* Lists the metrics that the view knows. No two have the same name. */
struct columns list_columns(struct arena *arena, const struct view *view);

/* The unit of a column's whole numbers: "bytes", "1e-3 count". */
const char *column_whole_unit(struct arena *arena, const struct column *column);

bool has_estimated_times(const struct view *view);

/* For a format that has only 0 for an unknown time: a sentence that names the functions concerned, or NULL if
 * there are none. The user is warned too, under the name of `option`. */
const char *note_unknown_times(struct arena *arena, const struct view *view,
                               const struct write_options *options, const char *option);

/* Whether the node is the root or heads paths, and so is on no stack. */
bool is_above_stacks(const struct view *view, uint32_t node);

/* Whether the node is a source line of the function above it. */
bool is_line_of_parent(const struct view *view, uint32_t node);

/* The line's number within the file of that function, or 0. */
uint32_t line_in_parent(const struct view *view, uint32_t node);

/* The first run's command, or else its file. */
const char *profile_title(const struct profile *profile);

/* A JSON string for any bytes. */
json_t *export_text(const char *raw);

/* Spells a value on one line, and releases it. */
const char *spell_json(struct arena *arena, json_t *value);

#endif
