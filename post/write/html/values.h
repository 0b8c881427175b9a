/* The JSON values that a page's data is made of, beside the columns of packing.h. The caller owns each
 * value that is returned. */
#ifndef IFLAME_POST_WRITE_HTML_VALUES_H
#define IFLAME_POST_WRITE_HTML_VALUES_H

#include "post/write/packing.h"

#include <stdio.h>

/* Spells controls and invalid UTF-8 as the text reports do. NULL gives null. */
json_t *page_text(const char *raw);
json_t *page_texts(const char *const *texts, size_t count);

/* Lists each text at the index of its number, and frees the table. */
json_t *page_text_table(struct text_table *table);

/* Writes it without any '<', and frees it. */
void write_page_data(FILE *out, json_t *data);

#endif
