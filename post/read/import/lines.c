#include "post/read/import/lines.h"

#include "post/read/import/importer.h"
#include "post/support/numbers.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { CHUNK_SIZE = 1 << 16, QUOTED_LENGTH = 100, CONTROLS_IN_TEXT = 50 };

#define UTF8_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static bool has_start(struct cursor bytes, const char *start)
{
    return bytes.left >= strlen(start) && memcmp(bytes.at, start, strlen(start)) == 0;
}

static bool is_utf16(struct cursor start)
{
    return has_start(start, "\xff\xfe") || has_start(start, "\xfe\xff");
}

bool looks_like_text(struct cursor start)
{
    size_t controls = 0;
    for (size_t i = 0; i < start.left; i++)
        controls += start.at[i] < '\t';
    return is_utf16(start) || controls <= start.left / CONTROLS_IN_TEXT;
}

/* Appends a chunk of UTF-16 as UTF-8, which is at most half as long again. */
static size_t convert_chunk(struct lines *lines)
{
    char chunk[CHUNK_SIZE / 2];
    memcpy(chunk, lines->unconverted, lines->unconverted_count);
    size_t length = input_stream(lines->input, chunk + lines->unconverted_count,
                                 sizeof(chunk) - lines->unconverted_count);
    char *from = chunk, *to = lines->buffer + lines->end;
    size_t left = lines->unconverted_count + length, room = CHUNK_SIZE;
    while (iconv(lines->converter, &from, &left, &to, &room) == (size_t)-1 && errno == EILSEQ) {
        to = mempcpy(to, REPLACEMENT_CHARACTER, strlen(REPLACEMENT_CHARACTER));
        room -= strlen(REPLACEMENT_CHARACTER);
        from += sizeof(uint16_t);
        left -= sizeof(uint16_t);
    }
    lines->unconverted_count = (size_t)least_number(left, sizeof(lines->unconverted));
    memcpy(lines->unconverted, from, lines->unconverted_count);
    lines->end = (size_t)(to - lines->buffer);
    return length;
}

static void read_chunk(struct lines *lines)
{
    if (lines->start) {
        memmove(lines->buffer, lines->buffer + lines->start, lines->end - lines->start);
        lines->end -= lines->start;
        lines->start = 0;
    }
    lines->buffer = grow(lines->buffer, &lines->capacity, lines->end + CHUNK_SIZE + 1, 1);
    size_t length;
    if (lines->is_converted)
        length = convert_chunk(lines);
    else
        lines->end += length = input_stream(lines->input, lines->buffer + lines->end, CHUNK_SIZE);
    lines->has_ended = length == 0;
}

void lines_init(struct lines *lines, struct input *input)
{
    *lines = (struct lines){.input = input, .ending = '\n'};
    if (is_utf16(input_load(input, sizeof(uint16_t)))) {
        lines->converter = iconv_open("UTF-8", "UTF-16");
        lines->is_converted = (intptr_t)lines->converter != -1;
        if (!lines->is_converted)
            fail(&lines->failure, "Save the file as UTF-8.", "%s: this system cannot convert UTF-16",
                 input->path);
    }
    do
        read_chunk(lines);
    while (lines->end < CHUNK_SIZE && !lines->has_ended);
    char *first_return = memchr(lines->buffer, '\r', lines->end - (lines->end > 0));
    if (first_return && !memchr(lines->buffer, '\n', lines->end))
        lines->ending = '\r';
}

void lines_deinit(struct lines *lines)
{
    if (lines->is_converted)
        iconv_close(lines->converter);
    error_deinit(&lines->failure);
    free(lines->first_bad);
    free(lines->buffer);
    free(lines->preview.lines);
    free(lines->preview.text);
}

/* Returns the length of what is buffered, up to the first ending that is `skipped` or more bytes in. */
static size_t find_ending(struct lines *lines, size_t skipped)
{
    for (size_t from = skipped;; read_chunk(lines)) {
        char *start = lines->buffer + lines->start;
        size_t left = lines->end - lines->start;
        char *ending = from < left ? memchr(start + from, lines->ending, left - from) : NULL;
        size_t length = ending ? (size_t)(ending - start) : left;
        if (ending || lines->has_ended || length > skipped + IMPORT_LINE_MAX)
            return length;
        from = left > from ? left : from;
    }
}

static bool is_no_break_space(const char *at, const char *end)
{
    return end - at > 1 && at[0] == NO_BREAK_SPACE[0] && at[1] == NO_BREAK_SPACE[1];
}

/* Whether the last word is a number whose thousands are set apart by no-break spaces. */
static bool ends_in_grouped_number(const char *text, const char *end)
{
    enum { GROUP_DIGITS = 3, GROUP_SIZE = GROUP_DIGITS + sizeof(NO_BREAK_SPACE) - 1 };
    const char *at = end;
    while (at - text > GROUP_SIZE && is_no_break_space(at - GROUP_SIZE, end) && is_digit(at[-3]) &&
           is_digit(at[-2]) && is_digit(at[-1]))
        at -= GROUP_SIZE;
    const char *start = at;
    while (start > text && at - start < GROUP_DIGITS && is_digit(start[-1]))
        start--;
    return at < end && start < at && start > text && is_blank(start[-1]);
}

/* Text that was copied from a web page has no-break spaces for its blanks. Those within a value stay, since
 * blanks there would make a smaller value of it, and not a bad line. Returns the new length. */
static size_t replace_no_break_spaces(char *text, size_t length)
{
    char *to = memchr(text, *NO_BREAK_SPACE, length), *end = text + length;
    if (!to || ends_in_grouped_number(text, end))
        return length;
    for (const char *from = to; from < end;) {
        bool is_space = is_no_break_space(from, end);
        *to++ = (char)(is_space ? ' ' : *from);
        from += 1 + is_space;
    }
    return (size_t)(to - text);
}

static size_t without_trailing_blanks(const char *text, size_t length)
{
    while (length && (is_blank(text[length - 1]) || text[length - 1] == '\r'))
        length--;
    return length;
}

/* Files that were joined with cat have a byte-order mark each. */
static bool trim(char *text, size_t length, struct span *line)
{
    length =
        without_trailing_blanks(text, replace_no_break_spaces(text, without_trailing_blanks(text, length)));
    text[length] = '\0';
    *line = (struct span){text, length};
    if (skip_word(&line->text, UTF8_MARK))
        line->length -= strlen(UTF8_MARK);
    return line->length > 0;
}

void lines_make_preview(struct lines *lines)
{
    struct preview *preview = &lines->preview;
    size_t length = find_ending(lines, PREVIEW_SIZE), capacity = 0;
    char *copy = preview->text = allocate(length + 1, 1);
    for (size_t i = 0; i < length; i++) {
        char character = lines->buffer[lines->start + i];
        copy[i] = (char)(character == lines->ending ? '\n' : character ? character : '?');
    }
    for (char *text; (text = strsep(&copy, "\n"));) {
        preview->lines = grow(preview->lines, &capacity, preview->count + 1, sizeof(*preview->lines));
        preview->count += trim(text, strlen(text), &preview->lines[preview->count]);
    }
}

bool lines_take(struct lines *lines, struct span *line)
{
    lines->follows_blank = false;
    while (!lines->failure.cause && (lines->start < lines->end || !lines->has_ended)) {
        size_t length = find_ending(lines, 0);
        lines->number++;
        if (length > IMPORT_LINE_MAX)
            return fail(&lines->failure, "Check that the file is whole, and has a newline after each line.",
                        "%s: line %s is longer than the limit of %s", lines->input->path,
                        format_count(lines->number).text, format_size(IMPORT_LINE_MAX).text);
        char *text = lines->buffer + lines->start;
        lines->start = (size_t)least_number(lines->start + length + 1, lines->end);
        if (!trim(text, length, line))
            lines->follows_blank = true;
        else if (memchr(line->text, '\0', line->length))
            lines_reject(lines, *line);
        else
            return true;
    }
    return false;
}

bool lines_peek(struct lines *lines, size_t *offset, struct span *line)
{
    size_t end = find_ending(lines, *offset);
    if (*offset >= lines->end - lines->start)
        return false;
    *line = (struct span){lines->buffer + lines->start + *offset, end - *offset};
    *offset = end + 1;
    return true;
}

void lines_hide(struct lines *lines, size_t from, size_t to, enum hiding hiding)
{
    if (from == to)
        return;
    char *kept = lines->buffer + lines->start + from, *end = lines->buffer + lines->start + to;
    bool has_text = false;
    for (const char *at = kept; at < end; at++) {
        if (*at != lines->ending) {
            has_text |= !is_blank(*at) && *at != '\r';
            continue;
        }
        if (has_text && hiding == HIDE_AS_BAD)
            *kept++ = '?';
        *kept++ = lines->ending;
        has_text = false;
    }
    memmove(kept, end, lines->end - lines->start - to);
    lines->end -= (size_t)(end - kept);
}

void lines_reject(struct lines *lines, struct span line)
{
    if (lines->bad_count++)
        return;
    lines->first_bad_number = lines->number;
    size_t length = strlen(line.text);
    /* What is wrong is often at the end. */
    lines->first_bad = length <= QUOTED_LENGTH ? allocate_text("%s", line.text)
                                               : allocate_text("%.*s...%s", QUOTED_LENGTH / 2, line.text,
                                                               line.text + length - QUOTED_LENGTH / 2);
}

void lines_note_rejects(const struct lines *lines, struct profile *profile, const char *expected)
{
    if (!lines->bad_count)
        return;
    SCOPED_FREE char *quote = lines->may_hold_secrets ? allocate_text("which may hold a command's arguments")
                                                      : allocate_text("'%s'", lines->first_bad);
    profile_notice(profile, NOTICE_WARNING, "%s: left out %s bad line%s. %s %" PRIu64 ", %s, is not %s.",
                   lines->input->path, format_count(lines->bad_count).text, plural(lines->bad_count),
                   lines->bad_count > 1 ? "The first, line" : "That one, line", lines->first_bad_number,
                   quote, expected);
}
