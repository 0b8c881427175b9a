/* Decides how to leave the frame at an address, and remembers that for one thread. */
#ifndef IFLAME_PLANS_H
#define IFLAME_PLANS_H

#include "runtime/unwind/images.h"
#include "runtime/unwind/rules.h"

enum plan_kind {
    PLAN_RULES,
    PLAN_FRAME_POINTER, /* code without tables */
    PLAN_SIGNAL,        /* the code that a handler returns to */
    PLAN_THREAD_START,
    PLAN_FIBER_START, /* a function that makecontext or its like has made the first one return to */
    PLAN_FALSE,       /* nothing returns here */
};

struct plan {
    uint64_t stamp; /* of the module that it was made for */
    uintptr_t address, table;
    enum plan_kind kind;
    struct frame_rules rules;
};

enum { CALLER_PLAN_BITS = 9, INTERRUPTED_PLAN_BITS = 6 };

/* Interrupted instructions are many, and would push the callers out of a common cache. */
struct plans {
    struct plan uncached;
    struct plan interrupted[1 << INTERRUPTED_PLAN_BITS], callers[1 << CALLER_PLAN_BITS];
};

static inline size_t hash_address(uintptr_t address, unsigned bits)
{
    return address * HASH_FACTOR >> (64 - bits);
}

/* `address` is an interrupted instruction or a return address, and `image` is its module or NULL.
 * The result lasts until the next call. */
const struct plan *iflame_plan_for(struct plans *plans, struct probe *probe, const struct image *image,
                                   uintptr_t address, bool interrupted);

#endif
