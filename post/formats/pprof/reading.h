/* The state of reading one pprof file, which read.c owns, and the steps that fill it in. read_types.c first
 * decides which of the file's sample types become which metrics. Then, for each sample, read_threads.c finds
 * its tree by its labels, and read_frames.c turns its locations into frames. */
#ifndef IFLAME_POST_FORMATS_PPROF_READING_H
#define IFLAME_POST_FORMATS_PPROF_READING_H

#include "post/formats/pprof/read_file.h"
#include "post/read/import/importer.h"

/* Where a metric comes from. */
struct pprof_source {
    size_t type;     /* the index of a sample's value */
    uint64_t factor; /* from its unit to the metric's; 0 if the metric has no source */
};

/* A location is one address, which stands for several frames where calls were inlined. */
struct location_frames {
    uint32_t *frames; /* from the outermost to the one that is inlined deepest */
    size_t count;
    uint32_t line; /* in the last, or 0 */
};

struct pprof_reading {
    struct pprof_file *file;
    struct importer *importer;

    bool is_own; /* iflame wrote the file */
    struct pprof_source sources[METRIC_COUNT];
    uint16_t marks; /* of every path */
    bool has_unknown_times;

    struct pointer_map parts_by_labels;  /* by the labels as a sample has them */
    struct pointer_map parts_by_content; /* by the thread and the texts of the labels */
    struct pointer_map last_parts;       /* of each thread */

    struct location_frames *locations; /* for each of the file's, once a sample has used it */
    struct map shared_names;           /* as keys, the hashes of the names that several functions have */

    uint64_t frame_count;                      /* in all stacks */
    uint64_t negative_count, unlabelled_count; /* samples that lost values, and that lost their labels */
    uint64_t unnamed_count;                    /* locations without a function */
};

/* Also gives the run its unit and its default weight. */
bool pprof_choose_types(struct pprof_reading *reading, struct error *error);

/* The thread that the sample belongs to, or its part for the sample's labels. */
struct thread *pprof_find_thread(struct pprof_reading *reading, const Pprof__Sample *sample);
void pprof_note_lost_labels(const struct pprof_reading *reading);

/* Call this before the next, which returns NULL if the file lacks the location or what that refers to. */
void pprof_find_shared_names(struct pprof_reading *reading);
const struct location_frames *pprof_find_frames(struct pprof_reading *reading, uint64_t location_id);

#endif
