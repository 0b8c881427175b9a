/* Text in XML: the one place where it is escaped. */
#ifndef IFLAME_POST_WRITE_SVG_XML_H
#define IFLAME_POST_WRITE_SVG_XML_H

#include <stdio.h>

/* Longer texts are cut, so that a few huge template names cannot swell the file. */
enum { XML_TEXT_COLUMNS = 1000 };

/* Writes the first `size` bytes of `text`, which end at a character boundary, as the content of an
 * element or attribute. Controls (tab and newline too) and invalid bytes become U+FFFD. */
void xml_write_bytes(FILE *out, const char *text, size_t size);

/* The same for a whole text, cut with an ellipsis if it is wider than `columns`, which is not 0. */
void xml_write_within(FILE *out, const char *text, size_t columns);

/* The same within XML_TEXT_COLUMNS. */
void xml_write(FILE *out, const char *text);

#endif
