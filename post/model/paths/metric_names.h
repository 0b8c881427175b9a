/* The names and units by which metrics go in other tools' formats. They follow pprof's habits. */
#ifndef IFLAME_POST_MODEL_PATHS_METRIC_NAMES_H
#define IFLAME_POST_MODEL_PATHS_METRIC_NAMES_H

#include "post/model/paths/measures.h"

#include <stddef.h>

/* Comments in a format that cannot mark single values. */
#define ESTIMATED_TIMES_COMMENT "Some times are estimates."
#define UNKNOWN_TIMES_COMMENT "Some times are unknown, and are written as 0."

/* Values are whole numbers, so amounts with three decimals have the unit "1e-3 count". */
#define UNIT_FRACTION_PREFIX "1e-"

struct metric_column {
    enum metric metric;
    uint32_t decimals; /* its values are multiplied by ten to this power */
    const char *name;  /* NULL for the amount, which goes by its run's unit */
    const char *unit;
};

enum { METRIC_NAME_COUNT = 14 };
extern const struct metric_column metric_names[METRIC_NAME_COUNT];

#endif
