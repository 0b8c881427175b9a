/* Reads the numbers of unwind tables. A read beyond `end` or of missing memory sets `failed`, and from
 * then on every read gives 0. */
#ifndef IFLAME_CURSOR_H
#define IFLAME_CURSOR_H

#include "runtime/unwind/probe.h"

struct cursor {
    struct probe *probe;
    uintptr_t at, end;
    bool failed;
};

/* A pointer's encoding is a format and what it is relative to. */
enum {
    ENCODED_WORD = 0x00,
    ENCODED_ULEB = 0x01,
    ENCODED_UINT16 = 0x02,
    ENCODED_UINT32 = 0x03,
    ENCODED_UINT64 = 0x04,
    ENCODED_SLEB = 0x09,
    ENCODED_INT16 = 0x0a,
    ENCODED_INT32 = 0x0b,
    ENCODED_INT64 = 0x0c,
    ENCODED_FORMAT = 0x0f,
    ENCODED_FROM_HERE = 0x10,
    ENCODED_FROM_TABLE = 0x30,
};

static inline bool cursor_has_more(const struct cursor *cursor)
{
    return !cursor->failed && cursor->at < cursor->end;
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
    if (cursor_has_more(cursor) && probe_byte(cursor->probe, cursor->at))
        return *(const uint8_t *)cursor->at++;
    cursor->failed = true;
    return 0;
}

/* Of 1 to 8 bytes. */
uint64_t iflame_cursor_unsigned(struct cursor *cursor, unsigned size);
int64_t iflame_cursor_signed(struct cursor *cursor, unsigned size);
uint64_t iflame_cursor_uleb(struct cursor *cursor);
int64_t iflame_cursor_sleb(struct cursor *cursor);
/* An absolute pointer, or one that is ENCODED_FROM_HERE. */
uintptr_t iflame_cursor_pointer(struct cursor *cursor, unsigned encoding);
/* Passes over the next `size` bytes, and returns a cursor for them. */
struct cursor iflame_cursor_take(struct cursor *cursor, uint64_t size);

#endif
