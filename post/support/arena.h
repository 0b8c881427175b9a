/* Many small allocations that are freed together. An arena starts zeroed. */
#ifndef IFLAME_POST_SUPPORT_ARENA_H
#define IFLAME_POST_SUPPORT_ARENA_H

#include "post/support/memory.h"

struct arena {
    struct arena_block *newest;
    size_t room; /* unused bytes in the newest block */
};

/* Returns `count` zeroed items, aligned for pointers and 64-bit numbers. */
NEVER_NULL void *arena_allocate(struct arena *arena, size_t count, size_t item_size);

/* Returns a shallow copy of an object. */
NEVER_NULL void *arena_duplicate(struct arena *arena, const void *object, size_t size);

/* Returns `items` with room for one more. It is empty, or an array that this function has made. */
void *arena_make_room(struct arena *arena, const void *items, size_t count, size_t item_size);

/* Copies a string. NULL stays NULL. */
const char *arena_copy(struct arena *arena, const char *text);

NEVER_NULL PRINTF_FORMAT(2, 3) const char *arena_print(struct arena *arena, const char *format, ...);

/* Appends an item to a list of texts, which is NULL while it is empty. */
const char *arena_join(struct arena *arena, const char *list, const char *separator, const char *item);

void arena_deinit(struct arena *arena);

#endif
