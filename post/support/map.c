/* Every lookup hashes its key, which costs less than a call into the library. */
#define XXH_INLINE_ALL

#include "post/support/map.h"

#include "post/support/hash.h"
#include "post/support/memory.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

struct __attribute__((packed, aligned(4))) map_slot {
    uint64_t key;
    uint32_t value_plus_one; /* so that a zeroed slot is empty */
};

static struct map_slot *slot_for(const struct map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t at = (size_t)hash_number(key, 0) & mask;
    while (map->slots[at].value_plus_one && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static void double_capacity(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->slots = allocate(map->capacity, sizeof(*map->slots));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value_plus_one)
            *slot_for(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t map_find(const struct map *map, uint64_t key)
{
    return map->count ? slot_for(map, key)->value_plus_one - 1 : MAP_ABSENT;
}

uint32_t map_intern(struct map *map, uint64_t key, uint32_t value)
{
    if (map->count >= map->capacity / 4 * 3)
        double_capacity(map);
    struct map_slot *slot = slot_for(map, key);
    if (!slot->value_plus_one) {
        *slot = (struct map_slot){key, value + 1};
        map->count++;
    }
    return slot->value_plus_one - 1;
}

bool map_add(struct map *map, uint64_t key)
{
    uint32_t next = (uint32_t)map->count;
    return map_intern(map, key, next) == next;
}

void map_deinit(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
