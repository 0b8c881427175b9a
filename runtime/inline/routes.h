/* Where calls have gone that their slot alone cannot tell: callbacks, and calls through a pointer with
 * several targets. A function whose address is taken tries a route's first place itself. The traps' assembly
 * looks a call up here by its slot and descriptor, or by the top frame's node in place of the slot if the
 * position is settled. Safe in a trap. */
#ifndef IFLAME_ROUTES_H
#define IFLAME_ROUTES_H

#include "runtime/state/thread.h"

/* Has the calling thread use its tree's routes. */
void iflame_routes_use(const struct tree *tree);

void iflame_route_add(struct thread *thread, const void *from, struct pass_block *block);

/* Within bookkeeping, for the calling thread's tree. */
void iflame_routes_forget(struct tree *tree);

#endif
