/* Some output formats have a second writer, which takes a diff in place of a view. */
#ifndef IFLAME_POST_WRITE_DIFF_WRITER_H
#define IFLAME_POST_WRITE_DIFF_WRITER_H

#include "post/diff/diff.h"
#include "post/write/writer.h"

struct gates;

/* The caller checks `out` for errors. `gates` have been judged, and may be none. */
typedef void diff_write_function(FILE *out, const struct diff *diff, const struct gates *gates,
                                 const struct write_options *options);

diff_write_function write_diff_table, write_diff_tree, write_diff_json, write_diff_svg, write_diff_html;

/* Prints the outcome of each gate, with its paths at fault. */
void gates_print(const struct gates *gates, const struct diff *diff, FILE *out, size_t columns);

#endif
