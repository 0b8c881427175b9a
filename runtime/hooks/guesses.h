/* A thread's guesses at the node of a call, by what the entry hook has in its registers.
 *
 * The hook's cost is mostly the chain of loads that leads to the child's counter. Through the top frame, its
 * node and that one's table, it starts at a store of the previous hook. A guess is one load away, and the
 * processor goes on with it while its parent and address are checked. So any node will do, and nothing ever
 * has to be taken out. */
#ifndef IFLAME_GUESSES_H
#define IFLAME_GUESSES_H

#include "runtime/state/thread.h"

static inline struct node **iflame_guess_at(uintptr_t hash)
{
    /* A signal handler may bring in the large table meanwhile. */
    uintptr_t offset = hash & iflame_local.guess_mask;
    SIGNAL_FENCE();
    return (struct node **)((char *)iflame_local.guesses + offset);
}

/* It is wrong when the same call, at the same depth of the machine stack, last had other callers. */
static inline struct node **iflame_first_guess(uintptr_t address, uintptr_t call_site, uintptr_t base)
{
    return iflame_guess_at(address + 2 * call_site + 8 * base);
}

/* It is wrong only if another call has taken its slot. */
static inline struct node **iflame_second_guess(const struct node *parent, uintptr_t address)
{
    return iflame_guess_at((uint32_t)((uintptr_t)parent + 4 * address) >> 3);
}

static inline bool iflame_guess_is_right(const struct node *guess, const struct node *parent,
                                         uintptr_t address)
{
    return guess->parent == parent && guess->address == address;
}

/* Has the calling thread's hooks use these guesses. Those from before a fork must be forgotten, as their
 * nodes are gone. With signals blocked. */
void iflame_guesses_start(struct guesses *guesses, bool forget);

/* For a thread whose `misses_left` has run out: gives it the large table. Safe in a hook. */
void iflame_guesses_grow(struct guesses *guesses);

#endif
