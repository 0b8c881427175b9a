/* Takes a line of text apart without copying it. A function whose name starts with "skip" or "take" consumes
 * what it recognizes, and changes nothing if it returns false. */
#ifndef IFLAME_POST_READ_IMPORT_SCAN_H
#define IFLAME_POST_READ_IMPORT_SCAN_H

#include "post/support/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A line, or a part of one, within a text that someone else owns. No zero need follow it. */
struct span {
    char *text;
    size_t length;
};

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline char *skip_blanks(char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

static inline char *span_end(struct span span)
{
    return span.text + span.length;
}

static inline bool span_is(struct span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.text, text, span.length) == 0;
}

const char *span_copy(struct arena *arena, struct span span);

/* These work at the start of a text. A number is a whole one, and must fit. */
bool skip_word(char **text, const char *word);
bool take_number(char **text, uint64_t *number);

/* These work at the end of a span. */
bool take_ending(struct span *span, const char *ending);
void take_trailing_blanks(struct span *span);

/* Returns the '(' that matches the ')' with which the span ends, or NULL. */
char *find_opening_bracket(struct span span);

#endif
