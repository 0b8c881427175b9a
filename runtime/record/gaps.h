/* Tells from a thread's clocks whether it has waited between two timestamps; see sample/waits.c. Safe in a
 * hook. */
#ifndef IFLAME_GAPS_H
#define IFLAME_GAPS_H

#include "runtime/state/thread.h"

enum {
    /* The gap is long, so that looking costs little, until shorter waits are found to have slipped by. */
    LONG_GAP_NS = 100000,
    SHORT_GAP_NS = 3000,
    /* The two clocks are not read at one instant. */
    SHORTEST_WAIT_NS = 1500,
};

/* How much more a thread has waited than is accounted for, given its CPU clock. */
uint64_t iflame_gap_unaccounted(const struct sampler *sampler, uint64_t cpu_ns);

void iflame_gap_note_fruitless_look(struct sampler *sampler);

/* For a hook whose timestamp `ticks` comes a long gap after the last: stores any wait in that gap.
 * Returns a later timestamp to use in its place. */
uint64_t iflame_gap_look(struct thread *thread, uint64_t ticks);

/* A gap may hold several library calls. To tell which one waits, a thread that is likely to wait takes a
 * timestamp as each of them returns. That costs a trap, so it is done for a number of *watched returns*. This
 * raises that number, unless a perf ring tells of the thread's waits. */
void iflame_gap_watch_returns(const struct thread *thread, uint64_t count);

/* For the trap after such a return. Returns whether the thread has waited, which bookkeeping is to store. */
bool iflame_gap_note_return(struct thread *thread);

/* At the end of that trap. */
void iflame_gap_count_return(void);

#endif
