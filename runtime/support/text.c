#include "runtime/support/text.h"

size_t iflame_length(const char *string)
{
    size_t length = 0;
    while (string[length])
        length++;
    return length;
}

bool iflame_equal(const char *one, const char *other)
{
    const char *rest = iflame_after(one, other);
    return rest && !*rest;
}

bool iflame_same_bytes(const void *one, const void *other, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (((const char *)one)[i] != ((const char *)other)[i])
            return false;
    return true;
}

void iflame_copy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
}

const char *iflame_after(const char *string, const char *prefix)
{
    for (; *prefix; prefix++, string++)
        if (*string != *prefix)
            return NULL;
    return string;
}

const char *iflame_base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

const char *iflame_parse_number(const char *string, uint64_t *number)
{
    const char *at = string;
    for (*number = 0; *at >= '0' && *at <= '9'; at++)
        if (__builtin_mul_overflow(*number, 10, number) || __builtin_add_overflow(*number, *at - '0', number))
            return NULL;
    return at == string ? NULL : at;
}

const char *iflame_variable(char **environment, const char *name)
{
    for (; environment && *environment; environment++) {
        const char *rest = iflame_after(*environment, name);
        if (rest && *rest == '=')
            return rest[1] ? rest + 1 : NULL;
    }
    return NULL;
}

struct text iflame_text(char *buffer, size_t size)
{
    buffer[0] = '\0';
    return (struct text){.start = buffer, .size = size};
}

void iflame_append_bytes(struct text *text, const char *bytes, size_t size)
{
    size_t room = text->size - text->length - 1;
    if (size > room) {
        size = room;
        text->overflowed = true;
    }
    iflame_copy(text->start + text->length, bytes, size);
    text->length += size;
    text->start[text->length] = '\0';
}

void iflame_append(struct text *text, const char *string)
{
    iflame_append_bytes(text, string, iflame_length(string));
}

void iflame_append_number(struct text *text, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    iflame_append_bytes(text, digits + first, sizeof digits - first);
}

void iflame_append_hexadecimal(struct text *text, uint64_t number)
{
    int shift = 0;
    while (number >> shift > 15)
        shift += 4;
    for (; shift >= 0; shift -= 4)
        iflame_append_bytes(text, &"0123456789abcdef"[number >> shift & 15], 1);
}
