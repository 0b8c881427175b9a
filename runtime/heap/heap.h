/* The runtime's own side of a heap, which the rest of this folder shares. */
#ifndef IFLAME_HEAP_H
#define IFLAME_HEAP_H

#include "runtime/system/memory.h"
#include "runtime/trace_format.h"

enum { MOST_STRETCHES = 40 };

struct series {
    uint64_t start_ticks;
    uint32_t first_step_bits;
    struct trace_heap_point *stretches[MOST_STRETCHES];
};

struct user_text;

struct heap {
    /* How far it is below its peak, over the low TRACE_TURN_BITS of that peak's number. Changes of this one
     * word give all threads' calls the order in which the peak is exact. */
    uint64_t level;
    char rest_of_line[CACHE_LINE - sizeof(uint64_t)]; /* all threads read what follows */
    const struct trace_header *trace; /* records may be added for it only while this is the process's */
    struct trace_heap *record;
    struct trace_size_class *classes;
    trace_ref ref;
    uint32_t shared_account;      /* of the paths that have no room for their own */
    const struct user_text *name; /* of a declared one */
    struct heap *next;
    uintptr_t lowest, highest; /* the addresses that a declared one's blocks have had */
    struct series series;
};

struct block {
    uint64_t size;
    uint32_t account; /* its cell; 0 for no block */
};

#endif
