/* A hash table from 64-bit keys to pointers, which also lists the pointers in the order that their keys came.
 * It starts zeroed, and does not own what they point to. */
#ifndef IFLAME_POST_SUPPORT_POINTER_MAP_H
#define IFLAME_POST_SUPPORT_POINTER_MAP_H

#include "post/support/map.h"
#include "post/support/memory.h"

#include <stdlib.h>

struct pointer_map {
    void **items;
    size_t count, capacity;
    struct map indexes;
};

/* Returns the place of the key's pointer, which holds NULL if the key is new. It moves with the next call. */
static inline void **pointer_map_slot(struct pointer_map *map, uint64_t key)
{
    uint32_t index = map_intern(&map->indexes, key, (uint32_t)map->count);
    if (index == map->count)
        APPEND(map, NULL);
    return &map->items[index];
}

/* Returns the key's pointer, or NULL. */
static inline void *pointer_map_find(const struct pointer_map *map, uint64_t key)
{
    uint32_t index = map_find(&map->indexes, key);
    return index < map->count ? map->items[index] : NULL;
}

static inline void pointer_map_deinit(struct pointer_map *map)
{
    free(map->items);
    map_deinit(&map->indexes);
}

#endif
