/* The compact form in which the SVG and the HTML pages hand their data to their scripts.
 *
 * A table is written column by column, each as one JSON string of whole numbers of varying length, which
 * post/viewer/core/columns.js reads. A text is written once, and a column refers to it by its number. */
#ifndef IFLAME_POST_WRITE_PACKING_H
#define IFLAME_POST_WRITE_PACKING_H

#include "post/support/arena.h"
#include "post/support/map.h"

#include <jansson.h>

/* Starts zeroed, and owns its digits until it is finished. */
struct packed_column {
    char *digits;
    size_t length;
    size_t capacity;
};

void packed_column_add(struct packed_column *column, uint64_t number);

/* Leaves off the zeros at its end, for a reader that takes missing numbers as 0. */
void packed_column_trim(struct packed_column *column);

/* Returns the column as a new string, and leaves it empty. */
json_t *packed_column_finish(struct packed_column *column);

/* Finishes `count` columns into members of `object` with these keys, and returns the object. */
json_t *packed_columns_finish(json_t *object, const char *const *keys, struct packed_column *columns,
                              size_t count);

/* Numbers texts from 1, and keeps one copy of each. Starts zeroed. */
struct text_table {
    const char **texts; /* number 1 is at index 0 */
    size_t count;
    size_t capacity;
    struct map by_hash;
    struct arena arena;
};

/* NULL has the number 0. */
uint32_t text_table_number(struct text_table *table, const char *text);
void text_table_deinit(struct text_table *table);

#endif
