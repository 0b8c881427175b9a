/* The JSON values that the page's data is made of. */
#ifndef IFLAME_POST_WRITE_HTML_VALUES_H
#define IFLAME_POST_WRITE_HTML_VALUES_H

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* Whole numbers in the making, which viewer/columns.js reads. Starts zeroed. */
struct packed_column {
    char *digits;
    size_t length;
    size_t capacity;
};

void packed_column_add(struct packed_column *column, uint64_t number);

/* Returns the column as a string, and leaves it empty. */
json_t *packed_column_finish(struct packed_column *column);

/* Spells controls and invalid UTF-8 as the text reports do. NULL gives null. */
json_t *page_text(const char *raw);

/* 16 hexadecimal digits, since JavaScript's numbers have only 53 bits. */
json_t *page_id(uint64_t id);

/* Writes it without any '<', and frees it. */
void write_page_data(FILE *out, json_t *data);

#endif
