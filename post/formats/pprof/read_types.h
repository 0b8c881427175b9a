/* Decides which of a pprof file's sample types are read, and as which metrics. */
#ifndef IFLAME_POST_FORMATS_PPROF_READ_TYPES_H
#define IFLAME_POST_FORMATS_PPROF_READ_TYPES_H

#include "post/formats/pprof/read_file.h"
#include "post/read/import/importer.h"

struct pprof_source {
    size_t type;     /* the index of a sample's value */
    uint64_t factor; /* from its unit to the metric's; 0 if the metric has no source */
};

struct pprof_plan {
    struct pprof_source sources[METRIC_COUNT];
    uint16_t marks; /* of every path */
    bool has_unknown_times;
    bool is_own; /* iflame wrote the file */
};

/* Also gives the importer's run its unit and its default weight. */
bool pprof_plan_init(struct pprof_plan *plan, struct pprof_file *file, struct importer *importer,
                     struct error *error);

#endif
