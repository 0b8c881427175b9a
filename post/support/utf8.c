#include "post/support/utf8.h"

#include "post/support/memory.h"

size_t utf8_decode(const char *text, uint32_t *character)
{
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0] < 0x80 ? bytes[0] : UTF8_INVALID;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 1;

    size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 1;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < least_of_length[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 1;
    *character = value;
    return length;
}

bool utf8_is_plain(uint32_t character)
{
    static const struct {
        uint32_t first, last;
    } special[] = {
        {0x00, 0x1f},     {0x7f, 0x9f},     {0x061c, 0x061c}, {0x200e, 0x200f},
        {0x2028, 0x202e}, {0x2066, 0x2069}, {0xfffe, 0xffff}, {UTF8_INVALID, UTF8_INVALID},
    };
    for (size_t i = 0; i < COUNT_OF(special) && character >= special[i].first; i++)
        if (character <= special[i].last)
            return false;
    return true;
}
