/* The heaps of this process's trace, and their totals. Safe in a signal handler. */
#ifndef IFLAME_HEAPS_H
#define IFLAME_HEAPS_H

#include "runtime/heap/heap.h"
#include "runtime/state/texts.h"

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
 * otherwise they are of one heap. */
void iflame_heap_replace(struct block before, struct block after);

#endif
