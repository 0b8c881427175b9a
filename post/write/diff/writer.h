/* The outputs of a diff. Each goes by the option, the extension and the habits of the writer of its name. */
#ifndef IFLAME_POST_WRITE_DIFF_WRITER_H
#define IFLAME_POST_WRITE_DIFF_WRITER_H

#include "post/diff/diff.h"
#include "post/write/writer.h"

struct gates;

/* The caller checks `out` for errors. `gates` have been judged, and may be none. */
typedef void diff_write_function(FILE *out, const struct diff *diff, const struct gates *gates,
                                 const struct write_options *options);

struct diff_writer {
    const char *name;
    diff_write_function *write;
};

diff_write_function write_diff_table, write_diff_tree, write_diff_json;

extern const struct diff_writer diff_writers[]; /* in writers.c */
extern const size_t diff_writer_count;

#endif
