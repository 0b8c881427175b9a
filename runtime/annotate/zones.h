/* Zones. Each is entered as a call that was inlined into the frame below it, and has the address of its
 * name's text for that of a function. All safe in a signal handler. */
#ifndef IFLAME_ZONES_H
#define IFLAME_ZONES_H

#include "runtime/state/stack.h"

struct thread;

/* Returns what iflame_zones_end_scope needs to end this very zone. */
size_t iflame_zones_begin(const char *name);
void iflame_zones_end(void);
void iflame_zones_end_scope(size_t scope);

#endif
