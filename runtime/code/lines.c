#include "runtime/code/lines.h"

#include "runtime/support/text.h"
#include "runtime/system/kernel.h"

enum { BUFFER_SIZE = 32 << 10, LONGEST_LINE = 8 << 10 };

/* Returns -1 at the end of the file. Reading is in order, so that /proc need not start again. */
static int next_byte(struct lines *lines, uint64_t offset)
{
    static unsigned char buffer[BUFFER_SIZE];
    if (lines->at == lines->filled) {
        long length = iflame_read_at(lines->descriptor, buffer, sizeof buffer, offset);
        if (length <= 0)
            return -1;
        lines->at = 0;
        lines->filled = (size_t)length;
    }
    return buffer[lines->at++];
}

const char *iflame_next_line(struct lines *lines)
{
    static char line[LONGEST_LINE];
    size_t length = 0;
    uint64_t offset = lines->offset;
    int byte;
    while ((byte = next_byte(lines, offset)) >= 0) {
        offset++;
        if (byte == '\n' || byte == '\r')
            break;
        if (length < sizeof line - 1)
            line[length++] = (char)(byte ? byte : '?');
    }
    if (byte < 0 && !(length > 0 && lines->takes_unfinished))
        return NULL;
    lines->offset = offset;
    while (length > 0 && (line[length - 1] == ' ' || line[length - 1] == '\t'))
        length--;
    line[length] = '\0';
    return line;
}

const char *iflame_skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

static int digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

const char *iflame_parse_hexadecimal(const char *text, uint64_t *number)
{
    if (!text)
        return NULL;
    text = iflame_skip_blanks(text);
    if (text[0] == '0' && (text[1] | 0x20) == 'x')
        text += 2;
    if (digit_value(*text) < 0)
        return NULL;
    for (*number = 0; digit_value(*text) >= 0; text++) {
        if (*number >> 60)
            return NULL;
        *number = *number << 4 | (uint64_t)digit_value(*text);
    }
    return text;
}

static const char *after_word(const char *text)
{
    for (text = iflame_skip_blanks(text); *text && *text != ' ';)
        text++;
    return text;
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
bool iflame_next_mapping(struct lines *lines, struct mapping *mapping)
{
    const char *at = iflame_parse_hexadecimal(iflame_next_line(lines), &mapping->start);
    if (!at || *at != '-' || !(at = iflame_parse_hexadecimal(at + 1, &mapping->end)))
        return false;
    mapping->readable = *iflame_skip_blanks(at) == 'r';
    at = iflame_parse_hexadecimal(after_word(at), &mapping->offset);
    if (!at || !(at = iflame_parse_number(iflame_skip_blanks(after_word(at)), &mapping->inode)))
        return false;
    mapping->path = iflame_skip_blanks(at);
    return true;
}
