#include "post/write/svg/xml.h"

#include "post/support/utf8.h"

#include <string.h>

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

void xml_write(FILE *out, const char *text)
{
    xml_write_bytes(out, text, strlen(text));
}

void xml_write_row(FILE *out, const char *term, const char *value)
{
    fputc('\n', out);
    xml_write(out, term);
    fputs(": ", out);
    xml_write(out, value);
}
