/* What a tree needs to tell where the time of its slow calls went; see timeline/breakdowns.h. It starts
 * zeroed, and only the tree's thread changes it. */
#ifndef IFLAME_STATE_BREAKDOWNS_H
#define IFLAME_STATE_BREAKDOWNS_H

#include <stdint.h>

struct frame;
struct journal;
struct kept_call;

enum { KEPT_CALL_BUCKETS = 64 };

struct breakdowns {
    struct journal *journal; /* or NULL */
    /* The top of the shadow stack while a hook is using the journal, or NULL. A signal handler that comes in
     * between leaves the journal alone. */
    struct frame *volatile writer;
    uint64_t lost_until;                          /* as in the journal, even before there is one */
    struct kept_call *by_node[KEPT_CALL_BUCKETS]; /* chains of each node's first one */
};

#endif
