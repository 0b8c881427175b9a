/* Keeps the runtime's mappings to a small share of what the process's limits allow: address space, data,
 * locked memory and the number of mappings. The program's later needs cannot be known, so as a limit comes
 * near, the runtime gives up the things that matter least first. Needs no lock, and is safe in a signal
 * handler. */
#ifndef IFLAME_FOOTPRINT_H
#define IFLAME_FOOTPRINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What memory is for, from the most needed to the least. */
enum memory_use {
    MEMORY_FOR_COUNTS,
    MEMORY_FOR_PATHS,
    MEMORY_FOR_SIGNALS,
    MEMORY_FOR_PERF,
    MEMORY_FOR_COMFORT
};

/* Whether the runtime may map this much more. */
bool iflame_footprint_allows(enum memory_use use, size_t size);

/* Notes a mapping that stays for good. */
void iflame_footprint_add(enum memory_use use, const void *memory, size_t size);

/* Zeroed pages that stay for good, or NULL. It does the two steps above. */
void *iflame_footprint_map(enum memory_use use, size_t size);

/* Notes that a perf event has been mapped, or with a negative size that it has been unmapped. */
void iflame_footprint_add_perf(long size);

/* For mlockall, under which the runtime's memory is not to count against the program's limit. */

uint64_t iflame_footprint_size(void);

struct memory_range {
    uintptr_t start, end;
};

/* The runtime's lowest mapping that ends above `address`; both ends are UINTPTR_MAX if there is none. */
struct memory_range iflame_footprint_after(uintptr_t address);

/* Unlocks the runtime's mappings, now and from now on. */
void iflame_footprint_stay_unlocked(void);

#endif
