/* The numbers and texts that a saved trace is made of. A packer appends them to a growing buffer, and an
 * unpacker takes them from bytes that someone else owns. A number is unsigned LEB128. */
#ifndef IFLAME_POST_FORMATS_SAVED_BYTES_H
#define IFLAME_POST_FORMATS_SAVED_BYTES_H

#include "post/support/cursor.h"

/* Starts zeroed. Free its `bytes`. */
struct packer {
    uint8_t *bytes;
    size_t size, capacity;
};

void pack_bytes(struct packer *packer, const void *bytes, size_t size);
void pack_number(struct packer *packer, uint64_t number);

/* The lowest `size` bytes, in little-endian order. */
void pack_fixed(struct packer *packer, uint64_t number, size_t size);

/* With the zero that ends it. */
void pack_text(struct packer *packer, const char *text);

/* After a failure it is empty and gives zeros, so a caller may check `failed` once, after many steps. */
struct unpacker {
    struct cursor cursor;
    bool failed;
};

/* Fails the unpacker unless `condition` holds. Returns whether it is still sound. */
bool unpack_require(struct unpacker *unpacker, bool condition);

uint64_t unpack_number(struct unpacker *unpacker);

/* The same, but a number above `greatest` is a failure. */
uint64_t unpack_at_most(struct unpacker *unpacker, uint64_t greatest);

/* How many items follow, each of which takes at least `least_size` bytes. */
uint32_t unpack_count(struct unpacker *unpacker, size_t least_size);

uint64_t unpack_fixed(struct unpacker *unpacker, size_t size);

/* Points into the bytes, and is never NULL. */
const char *unpack_text(struct unpacker *unpacker);

/* A size, and that many bytes. */
struct unpacker unpack_sized(struct unpacker *unpacker);

#endif
