/* The one way to look at untrusted bytes. A failed step changes nothing. */
#ifndef IFLAME_POST_SUPPORT_CURSOR_H
#define IFLAME_POST_SUPPORT_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const uint8_t *at;
    size_t left;
};

static inline bool cursor_skip(struct cursor *cursor, uint64_t size)
{
    if (size > cursor->left)
        return false;
    cursor->at += size;
    cursor->left -= (size_t)size;
    return true;
}

/* Splits off the next `size` bytes. */
static inline bool cursor_take(struct cursor *cursor, uint64_t size, struct cursor *part)
{
    const uint8_t *start = cursor->at;
    if (!cursor_skip(cursor, size))
        return false;
    *part = (struct cursor){start, (size_t)size};
    return true;
}

/* Copies the bytes at an offset, which need not be aligned, without moving on. */
static inline bool cursor_peek(struct cursor cursor, uint64_t offset, void *into, size_t size)
{
    if (!cursor_skip(&cursor, offset) || size > cursor.left)
        return false;
    memcpy(into, cursor.at, size);
    return true;
}

/* LEB128 keeps seven bits of a number in each byte, the lowest first. The eighth says that more follow. */
enum { LEB128_BITS = 7, LEB128_MORE = 1 << LEB128_BITS, LEB128_LONGEST = 10 };

/* Takes an unsigned LEB128 number, which must fit in 64 bits. */
static inline bool cursor_number(struct cursor *cursor, uint64_t *number)
{
    uint64_t value = 0;
    for (size_t i = 0; i < cursor->left; i++) {
        uint8_t byte = cursor->at[i];
        if (i == LEB128_LONGEST - 1 && byte > 1)
            break;
        value |= (uint64_t)(byte % LEB128_MORE) << LEB128_BITS * i;
        if (byte < LEB128_MORE) {
            *number = value;
            return cursor_skip(cursor, i + 1);
        }
    }
    return false;
}

/* Takes a string and the zero that ends it. Returns NULL if there is no such zero. */
static inline const char *cursor_text(struct cursor *cursor)
{
    const char *text = (const char *)cursor->at;
    return cursor_skip(cursor, strnlen(text, cursor->left) + 1) ? text : NULL;
}

#endif
