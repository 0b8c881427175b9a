/* Turns a pprof file's locations into frames, as samples come to use them. */
#ifndef IFLAME_POST_FORMATS_PPROF_READ_FRAMES_H
#define IFLAME_POST_FORMATS_PPROF_READ_FRAMES_H

#include "post/formats/pprof/read_file.h"
#include "post/read/import/importer.h"

struct pprof_place {
    uint32_t *frames; /* from the outermost to the one that is inlined deepest */
    size_t count;
    uint32_t line; /* in the last, or 0 */
};

struct pprof_frames {
    struct pprof_file *file;
    struct importer *importer;
    bool is_own;                /* iflame wrote the file */
    struct pprof_place *places; /* for each location */
    struct map by_function;     /* frames, by function and mapping */
    struct map shared_names;    /* has the hashes of the names that several functions have */
    size_t unnamed_count;
};

void pprof_frames_init(struct pprof_frames *frames, struct pprof_file *file, struct importer *importer,
                       bool is_own);
void pprof_frames_deinit(struct pprof_frames *frames);

/* Returns NULL if the file lacks the location, or what that refers to. */
const struct pprof_place *pprof_place(struct pprof_frames *frames, uint64_t location_id);

#endif
