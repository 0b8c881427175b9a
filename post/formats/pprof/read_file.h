/* A pprof file is one protocol buffer: tables of strings, functions, locations and mappings, and samples that
 * refer to them by id. The tables are unpacked at the start, and belong to the struct. The samples are most
 * of a file, so they are unpacked one at a time. */
#ifndef IFLAME_POST_FORMATS_PPROF_READ_FILE_H
#define IFLAME_POST_FORMATS_PPROF_READ_FILE_H

#include "post/formats/pprof/profile.pb-c.h"
#include "post/support/arena.h"
#include "post/support/cursor.h"
#include "post/support/error.h"
#include "post/support/pointer_map.h"

struct pprof_file {
    const char *path;
    struct cursor bytes;
    struct arena arena;
    struct pointer_map types, mappings, locations, functions; /* unpacked messages, by their ids */
    const char **strings;
    size_t string_count, string_capacity;
    Pprof__Profile *facts; /* with the fields that are in no table */
    uint64_t text_used;    /* see pprof_string */
    bool lacks_string;
};

bool pprof_recognizes(struct cursor start);

/* The path and the bytes must outlive the file. Call pprof_file_deinit() even after a failure. */
bool pprof_file_init(struct pprof_file *file, const char *path, struct cursor bytes, struct error *error);
void pprof_file_deinit(struct pprof_file *file);

typedef bool pprof_visitor(void *context, const Pprof__Sample *sample, struct error *error);

/* Each sample has a value for each type. Stops at the first failure. */
bool pprof_visit_samples(struct pprof_file *file, pprof_visitor *visit, void *context, struct error *error);

/* Returns "" for an index that the file lacks. A long text can be referred to very often, so its length is
 * added to `text_used`, and past a limit every text is "". pprof_check_strings() fails after either. */
const char *pprof_string(struct pprof_file *file, int64_t index);
bool pprof_check_strings(const struct pprof_file *file, struct error *error);

/* These fill in the error and return false. */
bool pprof_refuse_damage(const struct pprof_file *file, const char *what, struct error *error);
bool pprof_refuse_size(const struct pprof_file *file, uint64_t limit, const char *things,
                       struct error *error);

#endif
