/* The live blocks of all heaps, by heap and address.
 *
 * It takes no lock, so a thread that is stopped or leaves by a jump holds up no other. It relies on what an
 * allocator promises: no two threads work on one block at once. Safe in a signal handler. */
#ifndef IFLAME_HEAP_BLOCKS_H
#define IFLAME_HEAP_BLOCKS_H

#include "runtime/heap/heap.h"

#include <stdbool.h>
#include <stdint.h>

/* Makes an empty table for a new trace, or returns false. With the process lock. */
bool iflame_blocks_start(void);

/* Removes the block at an address, and returns it. */
struct block iflame_blocks_take(const struct heap *heap, uintptr_t address);

/* The account's heap must have no block there. Returns false if there is no room. */
bool iflame_blocks_put(uintptr_t address, struct block block);

/* Removes each block that starts from `first` to `last`, and passes it to `taken`. */
void iflame_blocks_take_range(const struct heap *heap, uintptr_t first, uintptr_t last,
                              void (*taken)(struct block));

#endif
