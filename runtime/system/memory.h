/* The runtime's private memory. It is never given back, so a hook that a signal has interrupted
 * cannot be left with a dangling pointer. Needs the process lock. */
#ifndef IFLAME_MEMORY_H
#define IFLAME_MEMORY_H

#include <stddef.h>

enum { CACHE_LINE = 64 };

/* From this size up, an allocation has its pages to itself. */
enum { SEPARATELY_MAPPED_SIZE = 64 << 10 };

/* Zeroed and aligned to a cache line, or NULL. */
void *iflame_allocate(size_t size);
/* `alignment` is from a cache line up to 4 KiB. */
void *iflame_allocate_aligned(size_t size, size_t alignment);

/* For a forked child, whose copy of the allocator may have been in use by another thread. */
void iflame_memory_restart(void);

static inline size_t iflame_round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

#endif
