/* Sorts a pprof file's samples into threads and their parts, by the samples' labels. */
#ifndef IFLAME_POST_FORMATS_PPROF_READ_PARTS_H
#define IFLAME_POST_FORMATS_PPROF_READ_PARTS_H

#include "post/formats/pprof/read_file.h"
#include "post/read/import/importer.h"

/* Starts zeroed, but for the first two. */
struct pprof_parts {
    struct pprof_file *file;
    struct importer *importer;
    struct pprof_part *items;
    size_t count, capacity;
    struct map by_labels; /* as the file has them */
    struct map by_owner;
    uint64_t unlabelled_count; /* samples that lost their labels to a limit */
};

/* The sample's tree, which moves at the next call. */
struct tree *pprof_parts_tree(struct pprof_parts *parts, const Pprof__Sample *sample);

/* Gives the trees to the importer's run, and frees the rest. */
void pprof_parts_finish(struct pprof_parts *parts);

#endif
