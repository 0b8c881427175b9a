/* The metrics of a view as other tools' formats hold them: as columns of whole numbers, in which nothing can
 * be marked as estimated or unknown. Texts belong to the arena or the profile. */
#ifndef IFLAME_POST_WRITE_EXPORT_METRICS_H
#define IFLAME_POST_WRITE_EXPORT_METRICS_H

#include "post/model/paths/metric_names.h"
#include "post/write/writer.h"

struct columns {
    struct metric_column items[METRIC_NAME_COUNT];
    size_t count;
    size_t weight; /* the index of the view's weight */
};

/* Lists the metrics that the view knows. No two have the same name. */
struct columns list_columns(struct arena *arena, const struct view *view);

/* The unit of a column's whole numbers: "bytes", "1e-3 count". */
const char *column_whole_unit(struct arena *arena, const struct metric_column *column);

bool has_estimated_times(const struct view *view);

/* For a format that has only 0 for an unknown time: a sentence that names the functions concerned, or NULL if
 * there are none. The user is warned too, under the name of `option`. */
const char *note_unknown_times(struct arena *arena, const struct view *view,
                               const struct write_options *options, const char *option);

#endif
