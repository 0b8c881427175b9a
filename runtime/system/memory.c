#include "runtime/system/memory.h"

#include "runtime/system/kernel.h"

enum { BLOCK_SIZE = 256 << 10 };

static char *next_free;
static size_t room;

void *iflame_allocate(size_t size)
{
    size = iflame_round_up(size, CACHE_LINE);
    if (size > room) {
        if (size >= BLOCK_SIZE / 4)
            return iflame_map_zeros(size);
        char *block = iflame_map_zeros(BLOCK_SIZE);
        if (!block)
            return NULL;
        next_free = block;
        room = BLOCK_SIZE;
    }
    room -= size;
    next_free += size;
    return next_free - size;
}

void iflame_memory_restart(void)
{
    room = 0;
}
