/* The words by which a pprof file that iflame wrote gives its reader the same metrics back. */
#ifndef IFLAME_POST_PPROF_VOCABULARY_H
#define IFLAME_POST_PPROF_VOCABULARY_H

#include "post/model/measures.h"

#include <stddef.h>

/* Comments of the profile. The first is followed by a version. */
#define PPROF_WRITER_COMMENT "Written by iflame "
#define PPROF_ESTIMATE_COMMENT "Some times are estimates."
#define PPROF_UNKNOWN_COMMENT "Some times are unknown, and are written as 0."

#define PPROF_THREAD_KEY "thread"
#define PPROF_ZONE_SYSTEM_NAME "[zone]"

/* Values are whole numbers, so amounts with three decimals have the unit "1e-3 count". */
#define PPROF_FRACTION_PREFIX "1e-"

struct pprof_type {
    enum metric metric;
    const char *name; /* NULL for the amount, which goes by its run's unit */
    const char *unit;
};

enum { PPROF_TYPE_COUNT = 12 };
extern const struct pprof_type pprof_types[PPROF_TYPE_COUNT];

#endif
