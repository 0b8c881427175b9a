/* Observes the process's allocator, whichever it is and however it was linked.
 *
 * Defining malloc in the runtime would change which allocator a link chooses, cost every run a jump, and miss
 * the calls that a linker has bound directly. So with IFLAME_ALLOC=on, and only then, the allocator's own
 * functions are diverted in memory. */
#ifndef IFLAME_ALLOCATOR_H
#define IFLAME_ALLOCATOR_H

/* Call once, before the first trace is opened, with signals blocked and without the process lock. */
void iflame_allocator_observe(void);

/* Gives a new trace its records. With the process lock, before the gate opens. */
void iflame_allocator_start_trace(void);

#endif
