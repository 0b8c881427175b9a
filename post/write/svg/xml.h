/* Text in XML: the one place where it is escaped. */
#ifndef IFLAME_POST_WRITE_SVG_XML_H
#define IFLAME_POST_WRITE_SVG_XML_H

#include <stdio.h>

/* Writes the content of an element or attribute. Controls (tab and newline too) and invalid bytes become
 * U+FFFD. */
void xml_write(FILE *out, const char *text);

/* The same for the first `size` bytes, which end at a character boundary. */
void xml_write_bytes(FILE *out, const char *text, size_t size);

/* Adds the line "term: value" to the title of an element, which is its tooltip. */
void xml_write_row(FILE *out, const char *term, const char *value);

#endif
