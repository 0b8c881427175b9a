/* Makes any bytes safe to print as one line of plain text, and fits the result to a terminal.
 * Widths come from wcwidth, so they are right for wide characters once LC_CTYPE is a UTF-8 locale. */
#ifndef IFLAME_POST_SUPPORT_TEXT_H
#define IFLAME_POST_SUPPORT_TEXT_H

#include "post/support/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Spells the bytes of controls, invalid UTF-8 and the characters in `reserved` as \xNN.
 * The result is `text` itself or belongs to the arena. */
const char *text_escape(struct arena *arena, const char *text, const char *reserved);

/* The same for invalid UTF-8 only, for formats that have their own way to write controls. */
const char *text_repair(struct arena *arena, const char *text);

/* The columns that escaped text takes. */
size_t text_width(const char *text);

/* Replaces the middle of escaped text with "..." as far as needed to fit `width`, which is at least 3. */
const char *text_shorten(struct arena *arena, const char *text, size_t width);

/* Escapes and prints a line, broken at spaces to fit `columns` unless that is 0.
 * Further lines start with `indent` spaces. */
PRINTF_FORMAT(4, 5) void print_wrapped(FILE *out, size_t columns, size_t indent, const char *format, ...);

/* Collects what is printed to its stream. It must not move while it is open. */
struct text_buffer {
    FILE *stream;
    char *text;
    size_t length;
};

void text_buffer_open(struct text_buffer *buffer);

/* The caller frees the text. */
char *text_buffer_close(struct text_buffer *buffer);

/* The part of a path after its last slash. */
const char *base_name(const char *path);
int folder_length(const char *path); /* of what comes before that, for "%.*s" */

/* For a text that may be NULL. */
static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

bool starts_with(const char *text, const char *prefix);

/* The rest of the text, or NULL without that prefix. */
const char *after_prefix(const char *text, const char *prefix);

#endif
