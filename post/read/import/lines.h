/* Streams a text input line by line, however its editor or shell saved it, and keeps count of bad lines.
 *
 * A line comes in UTF-8, without its ending or trailing blanks, and a zero follows it. It lives until the
 * next is taken, and whoever took it may change it. */
#ifndef IFLAME_POST_READ_IMPORT_LINES_H
#define IFLAME_POST_READ_IMPORT_LINES_H

#include "post/model/profile.h"
#include "post/read/import/scan.h"
#include "post/read/input.h"

#include <iconv.h>

enum { PREVIEW_SIZE = 1 << 18 };

/* A copy of the first lines that are not blank, about PREVIEW_SIZE bytes of them. They show which format a
 * text has before it is read. */
struct preview {
    struct span *lines;
    size_t count;
    char *text; /* which they point into */
};

struct lines {
    struct input *input;
    struct preview preview;
    struct error failure; /* why they ended early, if they did */
    uint64_t number;      /* of the line that was taken last */
    bool follows_blank;   /* a blank line came just before that line, or before the end */
    uint64_t bad_count;
    uint64_t first_bad_number;
    char *first_bad;       /* shortened for quoting */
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

/* Fills in `preview`. Its lines stay to be taken. */
void lines_make_preview(struct lines *lines);

/* Passes over blank lines. Returns false at the end, or once `failure` is set. */
bool lines_take(struct lines *lines, struct span *line);

/* Shows the line that starts `*offset` bytes ahead, and moves `*offset` to the next. The line stays to be
 * taken. It is neither trimmed nor terminated, and lives until the next call. Returns false at the end. */
bool lines_peek(struct lines *lines, size_t *offset, struct span *line);

enum hiding { HIDE_AS_BLANK, HIDE_AS_BAD };

/* Wipes out the text of the lines between two offsets from lines_peek(). All lines keep their numbers. */
void lines_hide(struct lines *lines, size_t from, size_t to, enum hiding hiding);

/* Counts the line that was taken last as bad. It must be as it was. */
void lines_reject(struct lines *lines, struct span line);

/* Warns of the bad lines, if there were any. `expected` is what a line should be, as a phrase. */
void lines_note_rejects(const struct lines *lines, struct profile *profile, const char *expected);

/* Returns what follows the '#' of a comment, or NULL for any other line. Ruby has "#<Class:File>#open". */
static inline char *comment_of(struct span line)
{
    char *text = skip_blanks(line.text);
    return *text == '#' && text[1] != '<' ? skip_blanks(text + 1) : NULL;
}

#endif
