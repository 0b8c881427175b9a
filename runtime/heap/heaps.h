/* The heaps of this process's trace, and their totals. Safe in a signal handler. */
#ifndef IFLAME_HEAPS_H
#define IFLAME_HEAPS_H

#include "runtime/heap/blocks.h"
#include "runtime/heap/series.h"
#include "runtime/system/memory.h"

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

/* How well the process's allocator is observed. The strings last as long as the process. */
struct observation {
    enum trace_heap_state state;
    enum trace_heap_obstacle obstacle;
    int error;
    const char *module, *function;
};

/* That of malloc; NULL unless the trace records it. It is this process's own only while the gate is open. */
extern HIDDEN struct heap *iflame_process_heap;

/* Gives a new trace its tables and its heap of malloc. With the process lock, before the gate opens. */
void iflame_heaps_start(struct observation observation, uint32_t flags);

/* The declared heap of that name, if there is one. */
struct heap *iflame_heap_find(const struct user_text *name);
/* The same, added if need be; NULL if there is no room. Without the process lock. */
struct heap *iflame_heap_named(const struct user_text *name);

/* Counts an allocation of the block's size. */
void iflame_heap_count(struct block block);

/* Brings all live counts up to date as `after` takes the place of `before`. One of them may be no block, and
 * otherwise they have one account. */
void iflame_heap_replace(struct block before, struct block after);

#endif
