#include "post/formats/saved/bytes.h"

#include "post/support/memory.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

static uint8_t *reserve(struct packer *packer, size_t size)
{
    packer->bytes = grow(packer->bytes, &packer->capacity, packer->size + size, 1);
    return packer->bytes + packer->size;
}

void pack_bytes(struct packer *packer, const void *bytes, size_t size)
{
    if (size > 0)
        memcpy(reserve(packer, size), bytes, size);
    packer->size += size;
}

void pack_number(struct packer *packer, uint64_t number)
{
    uint8_t *at = reserve(packer, LEB128_LONGEST);
    for (; number >= LEB128_MORE; number >>= LEB128_BITS)
        *at++ = (uint8_t)(number | LEB128_MORE);
    *at++ = (uint8_t)number;
    packer->size = (size_t)(at - packer->bytes);
}

void pack_fixed(struct packer *packer, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++)
        pack_bytes(packer, &(uint8_t){(uint8_t)(number >> 8 * i)}, 1);
}

void pack_text(struct packer *packer, const char *text)
{
    pack_bytes(packer, text, strlen(text) + 1);
}

bool unpack_require(struct unpacker *unpacker, bool condition)
{
    if (!condition) {
        unpacker->failed = true;
        unpacker->cursor.left = 0;
    }
    return !unpacker->failed;
}

uint64_t unpack_number(struct unpacker *unpacker)
{
    uint64_t number = 0;
    unpack_require(unpacker, cursor_number(&unpacker->cursor, &number));
    return number;
}

uint64_t unpack_at_most(struct unpacker *unpacker, uint64_t greatest)
{
    uint64_t number = unpack_number(unpacker);
    return unpack_require(unpacker, number <= greatest) ? number : 0;
}

uint32_t unpack_count(struct unpacker *unpacker, size_t least_size)
{
    return (uint32_t)unpack_at_most(unpacker, least_number(unpacker->cursor.left / least_size, INT32_MAX));
}

uint64_t unpack_fixed(struct unpacker *unpacker, size_t size)
{
    struct cursor part = {0};
    uint64_t number = 0;
    unpack_require(unpacker, cursor_take(&unpacker->cursor, size, &part));
    for (size_t i = 0; i < part.left; i++)
        number |= (uint64_t)part.at[i] << 8 * i;
    return number;
}

const char *unpack_text(struct unpacker *unpacker)
{
    const char *text = unpacker->cursor.left ? cursor_text(&unpacker->cursor) : NULL;
    unpack_require(unpacker, text != NULL);
    return or_empty(text);
}

struct unpacker unpack_sized(struct unpacker *unpacker)
{
    struct unpacker part = {0};
    uint64_t size = unpack_number(unpacker);
    part.failed = !unpack_require(unpacker, cursor_take(&unpacker->cursor, size, &part.cursor));
    return part;
}
