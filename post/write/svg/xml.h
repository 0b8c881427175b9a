/* Text in XML: the one place where it is escaped. */
#ifndef IFLAME_POST_WRITE_SVG_XML_H
#define IFLAME_POST_WRITE_SVG_XML_H

#include <stdio.h>

/* Writes the content of an element or attribute. Controls (tab and newline too) and invalid bytes become
 * U+FFFD. */
void xml_write(FILE *out, const char *text);

/* The same for the first `size` bytes, which end at a character boundary. */
void xml_write_bytes(FILE *out, const char *text, size_t size);

#endif
