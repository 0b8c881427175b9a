/* What allocating, freeing and moving a block do to the records, in any heap. All need an update to have
 * begun (update.h), and are safe in a signal handler. */
#ifndef IFLAME_LEDGER_H
#define IFLAME_LEDGER_H

#include "runtime/heap/heap.h"
#include "runtime/state/texts.h"

struct thread;

/* Call before an allocation is entered, since it gives a forked child its trace, and begins an update.
 * Returns false if there is no trace, or the allocation is the runtime's own. `thread` gets NULL for one that
 * has no path. */
bool iflame_ledger_ready(struct thread **thread);

/* Enters an allocation by the thread's current path. `old` is the block that it reallocates, already taken
 * from the table, or no block. That one is freed, and hands on its type. */
void iflame_ledger_allocate(struct thread *thread, struct heap *heap, struct block old, uintptr_t address,
                            uint64_t size, struct user_text *type);

/* Takes a block from the table. Do that before it is freed, as another thread can then get its address. */
struct block iflame_ledger_take(struct heap *heap, uintptr_t address);

/* These two are for a block that has been taken, or no block. */
void iflame_ledger_free(struct block block);
void iflame_ledger_put_back(struct block block, uintptr_t address);

#endif
