/* Reads text that claims to be UTF-8 but may be anything, for the writers' escaping functions. */
#ifndef IFLAME_POST_SUPPORT_UTF8_H
#define IFLAME_POST_SUPPORT_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UTF8_INVALID UINT32_MAX

/* Decodes the character that starts `text`, and returns its length in bytes. A byte that starts no
 * valid character gives UTF8_INVALID and 1. */
size_t utf8_decode(const char *text, uint32_t *character);

/* False for UTF8_INVALID, controls, line separators, and characters that reorder the text around them. */
bool utf8_is_plain(uint32_t character);

#endif
