/* Private memory for blocks and accounts: cache lines that are named by 32-bit numbers, count against the
 * budget, and are never given back. Safe in a signal handler. */
#ifndef IFLAME_CELLS_H
#define IFLAME_CELLS_H

#include "runtime/system/arch.h"
#include "runtime/system/memory.h"

enum { MOST_CELL_CHUNKS = 8192 };

struct cells {
    uint32_t count;
    char *chunks[MOST_CELL_CHUNKS];
    uint32_t chunk_bits; /* a chunk has 2^chunk_bits cells */
    bool refused;
};

extern HIDDEN struct cells iflame_cells;

/* For a new trace, with the process lock. */
void iflame_cells_start(void);

/* A zeroed cell, or 0 if there is no room. With the process lock. */
uint32_t iflame_cell_take(void);
/* The same without that lock, and 0 also if all cells would then take more than `most_bytes`. */
uint32_t iflame_cell_take_unlocked(uint64_t most_bytes);

static inline void *iflame_cell(uint32_t number)
{
    size_t within_chunk = number & ((1U << iflame_cells.chunk_bits) - 1);
    return iflame_cells.chunks[number >> iflame_cells.chunk_bits] + within_chunk * CACHE_LINE;
}

/* The greatest power of two that is at most the budget divided by `divisor`, and at most 256 Mi. */
size_t iflame_budget_share(unsigned divisor);

#endif
