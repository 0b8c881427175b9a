#include "runtime/system/memory.h"

#include "runtime/system/footprint.h"

/* Blocks grow with their sum, so that they are few. */
enum { LEAST_BLOCK = 2 * SEPARATELY_MAPPED_SIZE, GROWTH_DIVISOR = 16 };
enum { PAGE = 4096 };

static char *block;
static size_t room, total;

static bool add_block(size_t size)
{
    char *fresh = iflame_footprint_map(MEMORY_FOR_COUNTS, size);
    if (!fresh)
        return false;
    block = fresh;
    room = size;
    total += size;
    return true;
}

void *iflame_allocate_aligned(size_t size, size_t alignment)
{
    if (size >= SEPARATELY_MAPPED_SIZE)
        return iflame_footprint_map(MEMORY_FOR_COUNTS, size);
    if (size > room && !add_block(iflame_round_up(total / GROWTH_DIVISOR + 1, LEAST_BLOCK)))
        return NULL;
    /* Whole pages come from the bottom and all else from the top, so that neither leaves gaps. */
    if (size % PAGE == 0) {
        block += size;
        room -= size;
        return block - size;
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
