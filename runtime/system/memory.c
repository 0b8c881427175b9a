#include "runtime/system/memory.h"

#include "runtime/system/kernel.h"

enum { BLOCK_SIZE = 256 << 10 };

static char *block;
static size_t room;

void *iflame_allocate_aligned(size_t size, size_t alignment)
{
    if (size >= SEPARATELY_MAPPED_SIZE)
        return iflame_map_zeros(size);
    if (size > room) {
        char *fresh = iflame_map_zeros(BLOCK_SIZE);
        if (!fresh)
            return NULL;
        block = fresh;
        room = BLOCK_SIZE;
    }
    room = (room - size) / alignment * alignment;
    return block + room;
}

void *iflame_allocate(size_t size)
{
    return iflame_allocate_aligned(size, CACHE_LINE);
}

void iflame_memory_restart(void)
{
    room = 0;
}
