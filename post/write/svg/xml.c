#include "post/write/svg/xml.h"

#include "post/support/utf8.h"

static const char *replacement_for(uint32_t character)
{
    static const char *const entities[] = {['"'] = "&quot;", ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;"};
    if (!utf8_is_plain(character))
        return "\uFFFD";
    return character <= '>' ? entities[character] : NULL;
}

void xml_write_bytes(FILE *out, const char *text, size_t size)
{
    const char *unwritten = text;
    for (const char *end = text + size; text < end;) {
        uint32_t character;
        size_t length = utf8_decode(text, &character);
        const char *replacement = replacement_for(character);
        if (replacement) {
            fwrite(unwritten, 1, (size_t)(text - unwritten), out);
            fputs(replacement, out);
            unwritten = text + length;
        }
        text += length;
    }
    fwrite(unwritten, 1, (size_t)(text - unwritten), out);
}

void xml_write_within(FILE *out, const char *text, size_t columns)
{
    size_t size = text_start_within(text, columns);
    if (text[size] == '\0') {
        xml_write_bytes(out, text, size);
        return;
    }
    xml_write_bytes(out, text, text_start_within(text, columns - 1));
    fputs("…", out);
}

void xml_write(FILE *out, const char *text)
{
    xml_write_within(out, text, XML_TEXT_COLUMNS);
}

/* Steps over one character and returns its columns. viewer/label.js has the same rule. */
static size_t take_character(const char **text)
{
    uint32_t character;
    *text += utf8_decode(*text, &character);
    if (character >= 0x300 && character <= 0x36f) /* accents that combine */
        return 0;
    bool narrow = character < 0x900 || (character >= 0x1e00 && character <= 0x2027) || character == 0xfffd;
    return narrow || !utf8_is_plain(character) ? 1 : 2;
}

size_t text_columns(const char *text)
{
    size_t columns = 0;
    while (*text)
        columns += take_character(&text);
    return columns;
}

size_t text_start_within(const char *text, size_t columns)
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

const char *text_end_within(const char *text, size_t columns)
{
    for (size_t left = text_columns(text); left > columns;)
        left -= take_character(&text);
    /* Leave behind the accents of the last character dropped. */
    return text + text_start_within(text, 0);
}
