#include "post/support/arena.h"

#include <stdint.h>
#include <stdlib.h>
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

const char *arena_copy(struct arena *arena, const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    return memcpy(arena_allocate(arena, size, 1), text, size);
}

const char *arena_print(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = allocate_text_list(format, arguments);
    va_end(arguments);
    const char *copy = arena_copy(arena, text);
    free(text);
    return copy;
}

const char *arena_join(struct arena *arena, const char *list, const char *separator, const char *item)
{
    return list ? arena_print(arena, "%s%s%s", list, separator, item) : arena_copy(arena, item);
}

void arena_deinit(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    arena->room = 0;
}
