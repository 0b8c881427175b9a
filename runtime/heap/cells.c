#include "runtime/heap/cells.h"

#include "runtime/settings/settings.h"
#include "runtime/state/upcalls.h"
#include "runtime/system/lock.h"
#include "runtime/trace/records.h"

enum { FEWEST_CHUNK_BITS = 4, LARGEST_SHARE = 256 << 20 };

struct cells iflame_cells;

size_t iflame_budget_share(unsigned divisor)
{
    size_t share = LARGEST_SHARE;
    while ((uint64_t)share * divisor > iflame_settings.budget)
        share /= 2;
    return share;
}

void iflame_cells_start(void)
{
    for (size_t i = 0; i < MOST_CELL_CHUNKS && iflame_cells.chunks[i]; i++)
        iflame_cells.chunks[i] = NULL;
    iflame_cells.chunk_bits = FEWEST_CHUNK_BITS;
    while ((uint64_t)MOST_CELL_CHUNKS * CACHE_LINE << iflame_cells.chunk_bits < iflame_settings.budget)
        iflame_cells.chunk_bits++;
    iflame_cells.refused = false;
    iflame_cells.count = 1;
}

/* With the process lock. */
static void add_chunk(char **chunk)
{
    size_t size = (size_t)CACHE_LINE << iflame_cells.chunk_bits;
    if (!*chunk)
        __atomic_store_n(chunk, iflame_records_allocate_for_paths(size), __ATOMIC_RELEASE);
    iflame_cells.refused |= !*chunk;
}

static void lock_and_add_chunk(char **chunk)
{
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_lock();
    add_chunk(chunk);
    iflame_unlock();
    iflame_bookkeeping_end(&work);
}

static uint32_t take(uint64_t most_bytes, void (*add)(char **chunk))
{
    uint32_t number = __atomic_load_n(&iflame_cells.count, __ATOMIC_RELAXED);
    do {
        if (number >= most_bytes / CACHE_LINE || number >> iflame_cells.chunk_bits >= MOST_CELL_CHUNKS)
            return 0;
        char **chunk = &iflame_cells.chunks[number >> iflame_cells.chunk_bits];
        if (!*chunk && !iflame_cells.refused)
            add(chunk);
        /* Pairs with the release in add_chunk. */
        if (!__atomic_load_n(chunk, __ATOMIC_ACQUIRE))
            return 0;
    } while (!__atomic_compare_exchange_n(&iflame_cells.count, &number, number + 1, true, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    return number;
}

uint32_t iflame_cell_take(void)
{
    return take(UINT64_MAX, add_chunk);
}

uint32_t iflame_cell_take_unlocked(uint64_t most_bytes)
{
    return take(most_bytes, lock_and_add_chunk);
}
