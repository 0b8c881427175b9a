#include "post/write/svg/font.h"

#include "post/support/utf8.h"

/* Steps over one character and returns its columns. post/viewer/core/label.js has the same rule. */
static size_t take_character(const char **text)
{
    uint32_t character;
    *text += utf8_decode(*text, &character);
    if (character >= 0x300 && character <= 0x36f) /* accents that combine */
        return 0;
    bool narrow = character < 0x900 || (character >= 0x1e00 && character <= 0x2027) || character == 0xfffd;
    return narrow || !utf8_is_plain(character) ? 1 : 2;
}

size_t font_columns(const char *text)
{
    size_t columns = 0;
    while (*text)
        columns += take_character(&text);
    return columns;
}

size_t font_start_within(const char *text, size_t columns)
{
    const char *end = text;
    for (const char *next = text; *next; end = next) {
        size_t needed = take_character(&next);
        if (needed > columns)
            break;
        columns -= needed;
    }
    return (size_t)(end - text);
}

const char *font_cut(struct arena *arena, const char *text, size_t columns)
{
    if (text[font_start_within(text, columns)] == '\0')
        return text;
    return arena_print(arena, "%.*s…", (int)font_start_within(text, columns - 1), text);
}

const char *font_end_within(const char *text, size_t columns)
{
    for (size_t left = font_columns(text); left > columns;)
        left -= take_character(&text);
    /* Leave behind the accents of the last character dropped. */
    return text + font_start_within(text, 0);
}
