#include "post/support/arena.h"

#include <stdint.h>
#include <string.h>

enum { BLOCK_SIZE = 64 * 1024, ALIGNMENT = sizeof(uint64_t) };

struct arena_block {
    struct arena_block *older;
    _Alignas(ALIGNMENT) char bytes[];
};

void *arena_allocate(struct arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2)
        out_of_memory();
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || size > arena->room) {
        arena->room = size > BLOCK_SIZE ? size : BLOCK_SIZE;
        struct arena_block *block = allocate(1, sizeof(*block) + arena->room);
        block->older = arena->newest;
        arena->newest = block;
    }
    arena->room -= size;
    return arena->newest->bytes + arena->room;
}

void *arena_duplicate(struct arena *arena, const void *object, size_t size)
{
    return memcpy(arena_allocate(arena, 1, size), object, size);
}

const char *arena_copy(struct arena *arena, const char *text)
{
    return text ? arena_duplicate(arena, text, strlen(text) + 1) : NULL;
}

const char *arena_print(struct arena *arena, const char *format, ...)
{
    SCOPED_FREE char *text = FORMAT_ARGUMENTS(format);
    return arena_copy(arena, text);
}

const char *arena_join(struct arena *arena, const char *list, const char *separator, const char *item)
{
    return list ? arena_print(arena, "%s%s%s", list, separator, item) : arena_copy(arena, item);
}

void arena_deinit(struct arena *arena)
{
    while (arena->newest) {
        SCOPED_FREE struct arena_block *block = arena->newest;
        arena->newest = block->older;
    }
    arena->room = 0;
}

/* The array doubles whenever its count is a power of two. */
void *arena_make_room(struct arena *arena, const void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return (void *)items;
    void *larger = arena_allocate(arena, count ? 2 * count : 1, item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}
