/* A hash table from 64-bit keys to array indexes. A map starts zeroed. */
#ifndef IFLAME_POST_SUPPORT_MAP_H
#define IFLAME_POST_SUPPORT_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAP_ABSENT UINT32_MAX

struct map {
    struct map_slot *slots;
    size_t capacity; /* a power of two, or 0 */
    size_t count;
};

/* The key for two indexes, such as a parent node and its child's frame. */
static inline uint64_t pair_key(uint32_t first, uint32_t second)
{
    return (uint64_t)first << 32 | second;
}

/* Returns the key's value, or MAP_ABSENT. */
uint32_t map_find(const struct map *map, uint64_t key);

/* Returns the key's value, which becomes `value` if it had none. `value` is not MAP_ABSENT. */
uint32_t map_intern(struct map *map, uint64_t key, uint32_t value);

/* For a map that serves as a set, and whose values mean nothing. map_add returns whether the key is new. */
bool map_add(struct map *map, uint64_t key);

static inline bool map_has(const struct map *map, uint64_t key)
{
    return map_find(map, key) != MAP_ABSENT;
}

void map_deinit(struct map *map);

#endif
