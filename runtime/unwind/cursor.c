#include "runtime/unwind/cursor.h"

static int64_t extend_sign(uint64_t value, unsigned bits)
{
    return bits < 64 ? (int64_t)(value << (64 - bits)) >> (64 - bits) : (int64_t)value;
}

uint64_t iflame_cursor_unsigned(struct cursor *cursor, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)cursor_byte(cursor) << (8 * i);
    return value;
}

int64_t iflame_cursor_signed(struct cursor *cursor, unsigned size)
{
    return extend_sign(iflame_cursor_unsigned(cursor, size), 8 * size);
}

static uint64_t read_leb(struct cursor *cursor, unsigned *bits)
{
    uint64_t value = 0;
    for (*bits = 0; *bits < 64;) {
        uint8_t byte = cursor_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << *bits;
        *bits += 7;
        if (!(byte & 0x80))
            return value;
    }
    cursor->failed = true;
    return 0;
}

uint64_t iflame_cursor_uleb(struct cursor *cursor)
{
    unsigned bits;
    return read_leb(cursor, &bits);
}

int64_t iflame_cursor_sleb(struct cursor *cursor)
{
    unsigned bits;
    uint64_t value = read_leb(cursor, &bits);
    return extend_sign(value, bits);
}

static uint64_t read_format(struct cursor *cursor, unsigned format)
{
    switch (format) {
    case ENCODED_ULEB:
        return iflame_cursor_uleb(cursor);
    case ENCODED_SLEB:
        return (uint64_t)iflame_cursor_sleb(cursor);
    case ENCODED_UINT16:
        return iflame_cursor_unsigned(cursor, 2);
    case ENCODED_INT16:
        return (uint64_t)iflame_cursor_signed(cursor, 2);
    case ENCODED_UINT32:
        return iflame_cursor_unsigned(cursor, 4);
    case ENCODED_INT32:
        return (uint64_t)iflame_cursor_signed(cursor, 4);
    case ENCODED_WORD:
    case ENCODED_UINT64:
    case ENCODED_INT64:
        return iflame_cursor_unsigned(cursor, 8);
    default:
        cursor->failed = true;
        return 0;
    }
}

uintptr_t iflame_cursor_pointer(struct cursor *cursor, unsigned encoding)
{
    unsigned relation = encoding & ~(unsigned)ENCODED_FORMAT;
    cursor->failed |= relation && relation != ENCODED_FROM_HERE;
    uintptr_t base = relation ? cursor->at : 0;
    return base + read_format(cursor, encoding & ENCODED_FORMAT);
}

struct cursor iflame_cursor_take(struct cursor *cursor, uint64_t size)
{
    cursor->failed |= size > cursor->end - cursor->at;
    uintptr_t start = cursor->at;
    if (!cursor->failed)
        cursor->at += size;
    return (struct cursor){cursor->probe, start, cursor->at, cursor->failed};
}
