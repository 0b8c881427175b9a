/* Where calls have gone that their slot alone cannot tell: callbacks, and calls through a pointer with
 * several targets. The traps' assembly looks a call up here by its slot and descriptor, or by the top frame's
 * node in place of the slot if the position is settled. Safe in a trap. */
#ifndef IFLAME_ROUTES_H
#define IFLAME_ROUTES_H

#include "runtime/inline/state.h"
#include "runtime/record/thread.h"

struct route {
    uintptr_t from;  /* 0 if the route is free */
    uintptr_t block; /* with 1 added if it is to be kept in the slot */
};

/* Open addressing, at most half full. A bigger table replaces it; the old one stays readable. */
struct routes {
    uintptr_t mask; /* for an offset in bytes */
    uintptr_t count;
    struct route slots[];
};

extern HIDDEN const union no_routes {
    struct routes routes;
    char room[sizeof(struct routes) + sizeof(struct route)];
} iflame_no_routes;

/* Has the calling thread use its tree's routes. */
void iflame_routes_use(const struct tree *tree);

void iflame_route_add(struct thread *thread, const void *from, struct pass_block *block);

/* Within a pause, for the calling thread's tree. */
void iflame_routes_forget(struct tree *tree);

#endif
