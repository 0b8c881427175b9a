#include "post/support/text.h"

#include "post/support/utf8.h"

#include <string.h>
#include <wchar.h>

enum { ESCAPE_LENGTH = sizeof("\\xNN") - 1 };

static bool is_valid(uint32_t character)
{
    return character != UTF8_INVALID;
}

/* Returns the length of the escaped text, and writes it too unless `out` is NULL. */
static size_t spell(char *out, const char *text, bool (*is_allowed)(uint32_t), const char *reserved)
{
    size_t length = 0;
    while (*text) {
        uint32_t character;
        const char *end = text + utf8_decode(text, &character);
        bool keep = is_allowed(character) && !strchr(reserved, *text);
        for (; text < end; text++) {
            if (out && keep)
                out[length] = *text;
            else if (out)
                snprintf(out + length, ESCAPE_LENGTH + 1, "\\x%02x", (unsigned char)*text);
            length += keep ? 1 : ESCAPE_LENGTH;
        }
    }
    return length;
}

static const char *escape(struct arena *arena, const char *text, bool (*is_allowed)(uint32_t),
                          const char *reserved)
{
    size_t length = spell(NULL, text, is_allowed, reserved);
    if (length == strlen(text))
        return text;
    char *escaped = arena_allocate(arena, length + 1, 1);
    spell(escaped, text, is_allowed, reserved);
    return escaped;
}

const char *text_escape(struct arena *arena, const char *text, const char *reserved)
{
    return escape(arena, text, utf8_is_plain, reserved);
}

const char *text_repair(struct arena *arena, const char *text)
{
    return escape(arena, text, is_valid, "");
}

/* Steps over one character, and returns its width. */
static size_t advance(const char **text)
{
    uint32_t character;
    *text += utf8_decode(*text, &character);
    int width = character < 0x80 ? 1 : wcwidth((wchar_t)character);
    return width < 0 ? 1 : (size_t)width;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += advance(&text);
    return width;
}

/* The end of the longest start of `text` that fits `width`. */
static const char *fitting_end(const char *text, size_t width)
{
    for (const char *next = text; *next; text = next) {
        size_t step = advance(&next);
        if (step > width)
            break;
        width -= step;
    }
    return text;
}

const char *text_shorten(struct arena *arena, const char *text, size_t width)
{
    size_t rest_width = text_width(text);
    if (rest_width <= width)
        return text;
    size_t room = width - strlen("...");
    const char *head_end = fitting_end(text, room / 3);
    const char *tail = text;
    while (rest_width > room - room / 3)
        rest_width -= advance(&tail);
    return arena_print(arena, "%.*s...%s", (int)(head_end - text), text, tail);
}

/* Where to end the first line: at the last space that fits, or else in the middle of a word. */
static const char *line_end(const char *text, size_t width)
{
    const char *end = fitting_end(text, width < 2 ? 2 : width);
    for (const char *at = end; *end && at > text; at--)
        if (*at == ' ' && at[-1] != ' ')
            return at;
    return end;
}

void print_wrapped(FILE *out, size_t columns, size_t indent, const char *format, ...)
{
    SCOPED_FREE char *raw = FORMAT_ARGUMENTS(format);

    SCOPED(arena_deinit) struct arena arena = {0};
    const char *text = text_escape(&arena, raw, "");
    for (size_t margin = 0;; margin = 2 * indent < columns ? indent : 0) {
        const char *end = columns ? line_end(text, columns - margin) : strchr(text, '\0');
        fprintf(out, "%*s%.*s\n", (int)margin, "", (int)(end - text), text);
        text = end + strspn(end, " ");
        if (!*text)
            break;
    }
}

void text_buffer_open(struct text_buffer *buffer)
{
    buffer->stream = open_memstream(&buffer->text, &buffer->length);
    if (!buffer->stream)
        out_of_memory();
}

char *text_buffer_close(struct text_buffer *buffer)
{
    if (ferror(buffer->stream) || fclose(buffer->stream) != 0 || !buffer->text)
        out_of_memory();
    return buffer->text;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int folder_length(const char *path)
{
    return (int)(base_name(path) - path);
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *after_prefix(const char *text, const char *prefix)
{
    return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}
