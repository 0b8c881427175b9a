/* Hashes for ids and for the keys of maps. To hash several things, pass each result on as the next seed.
 * A seed that is not itself a hash can cancel a difference in the input; hash_pair is for two plain numbers.
 * Saved traces and databases hold ids that were made with these, so their values must not change. */
#ifndef IFLAME_POST_SUPPORT_HASH_H
#define IFLAME_POST_SUPPORT_HASH_H

#include <endian.h>
#include <stdint.h>
#include <string.h>
#include <xxhash.h>

static inline uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, size, seed);
}

/* `text` may be NULL, which is not the same as "". */
static inline uint64_t hash_text(const char *text, uint64_t seed)
{
    return text ? hash_bytes(text, strlen(text), seed) : ~seed;
}

static inline uint64_t hash_number(uint64_t number, uint64_t seed)
{
    return hash_bytes(&(uint64_t){htole64(number)}, sizeof(number), seed);
}

static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return hash_number(first, hash_number(second, 0));
}

#endif
