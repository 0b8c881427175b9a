/* A grid is rows of text in aligned columns, filled cell by cell. Names get the room on a terminal. Columns
 * that hold only "-" or "0" go first. Then names lose their template arguments and namespaces (see
 * trim_name), then the least important columns go, and only then is a name cut. A heading is cut only as the
 * last resort. */
#ifndef IFLAME_POST_WRITE_GRID_H
#define IFLAME_POST_WRITE_GRID_H

#include "post/support/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Columns up to this drop rank hold the main figures, and stay even if the longest names must be cut. */
enum { GRID_MAIN_RANK = 3 };

struct grid_column {
    const char *heading;
    bool is_text;       /* aligned left, and shortened where room is scarce; numbers never are */
    unsigned drop_rank; /* on a narrow terminal the highest rank goes first; 0 always stays */
};

struct grid {
    const struct grid_column *columns;
    size_t column_count;
    const char **cells; /* row by row, after the headings */
    size_t cell_count;
    size_t capacity;
    uint32_t verbatim; /* a bit for each column whose texts stay whole off a terminal; the caller sets it */
    size_t *widths;    /* of the columns once they are printed, with 0 for those that were left out */
    struct arena arena;
};

/* The columns must outlive the grid. */
void grid_init(struct grid *grid, const struct grid_column *columns, size_t column_count);
void grid_deinit(struct grid *grid);

/* These fill the next cell with an escaped copy of a text. Leading spaces are an indent, which shortening
 * keeps. NULL leaves the cell empty. */
void grid_add_text(struct grid *grid, const char *text);
PRINTF_FORMAT(2, 3) void grid_add(struct grid *grid, const char *format, ...);

/* Prints all columns that have content, or with a `width` other than 0, as many as fit.
 * Returns the headings of those that did not, or NULL. The text belongs to the grid.
 * A width of 0 is for a pipe or a file, where very long names and call paths are shortened too, but no word
 * is cut. */
const char *grid_print(struct grid *grid, FILE *out, size_t width);

#endif
