/* Streams a text input line by line, however its editor or shell saved it, and keeps count of bad lines. */
#ifndef IFLAME_POST_READ_IMPORT_LINES_H
#define IFLAME_POST_READ_IMPORT_LINES_H

#include "post/model/profile.h"
#include "post/read/input.h"

#include <iconv.h>

/* Without its ending or trailing blanks. It lives until the next is taken, and its owner may change it. */
struct line {
    char *text;
    size_t length;
};

struct lines {
    struct input *input;
    struct error failure; /* why they ended early, if they did */
    uint64_t number;      /* of the line that was taken last */
    bool follows_blank;   /* that line does, or the end does */
    uint64_t bad_count;
    uint64_t first_bad_number;
    char *first_bad;       /* its start */
    bool may_hold_secrets; /* then no bad line is quoted */

    char *buffer; /* in UTF-8 */
    size_t start, end, capacity;
    bool has_ended;
    char ending;

    bool is_converted;
    iconv_t converter;
    char unconverted[4]; /* a part of a character */
    size_t unconverted_count;
};

/* Whether an input that starts so is text in an encoding that can be read. */
bool looks_like_text(struct cursor start);

void lines_init(struct lines *lines, struct input *input);
void lines_deinit(struct lines *lines);

/* Returns a copy of the first lines, which stay to be taken: about `size` bytes of whole ones, each ended by
 * a newline. The caller frees it. */
char *lines_preview(struct lines *lines, size_t size);

/* Passes over blank lines. Returns false at the end, or once `failure` is set. */
bool lines_take(struct lines *lines, struct line *line);

/* Takes the first line off a preview. Returns false at its end. */
bool preview_take(char **preview, struct line *line);

/* Shows the line that starts `*offset` bytes ahead, and moves `*offset` to the next. The line stays to be
 * taken. It is neither trimmed nor terminated, and lives until the next call. Returns false at the end. */
bool lines_peek(struct lines *lines, size_t *offset, struct line *line);

enum hiding { HIDE_AS_BLANK, HIDE_AS_BAD };

/* Wipes out the text of the lines between two offsets from lines_peek(). All lines keep their numbers. */
void lines_hide(struct lines *lines, size_t from, size_t to, enum hiding hiding);

/* Counts the line that was taken last as bad. It must be as it was. */
void lines_reject(struct lines *lines, struct line line);

/* Warns of the bad lines, if there were any. `expected` is what a line should be, as a phrase. */
void lines_note_rejects(const struct lines *lines, struct profile *profile, const char *expected);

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

/* Moves `*text` past `word` if it starts with that. */
bool skip_word(char **text, const char *word);

/* Moves `*text` past a whole number, unless there is none or it is too large. */
bool take_number(char **text, uint64_t *number);

#endif
