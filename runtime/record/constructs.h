/* The process's constructs, as runtime/trace_constructs.h defines them. Each is kept once, and stays in place
 * for good. It has an address like a function, so any thread can enter it as it would enter a call.
 *
 * A construct that a recursion leads to again gets the origin that it had before. So their number does not
 * grow with the depth of a recursion, or with a chain of tasks that each make the next. */
#ifndef IFLAME_CONSTRUCTS_H
#define IFLAME_CONSTRUCTS_H

#include "runtime/state/thread.h"
#include "runtime/trace_constructs.h"

struct construct;

extern HIDDEN const struct construct iflame_barrier;

/* The construct whose origin is the calling thread's path, or NULL if memory has run out. `code` tells apart
 * those of one path, and is 0 for tasks. `position` is the one that the thread has just been settled from. */
const struct construct *iflame_construct_of_calls(const struct thread *thread, enum trace_construct_kind kind,
                                                  uintptr_t code, const struct pass_slot *position);

/* No code has these bits, nor does a function of the pass. Without a pass, no construct is ever entered. */
#define CONSTRUCT_TAG (ARCH_HAS_PASS ? UNCOUNTED_ADDRESS >> 1 : 0)

static inline uintptr_t iflame_construct_address(const struct construct *construct)
{
    return (uintptr_t)construct | CONSTRUCT_TAG;
}

/* NULL for the address of anything else. */
static inline const struct construct *iflame_construct_at(uintptr_t address)
{
    return ARCH_HAS_PASS && (address & -CONSTRUCT_TAG) == CONSTRUCT_TAG
               ? (const struct construct *)(address ^ CONSTRUCT_TAG)
               : NULL;
}

/* Its function in this process's trace, added if need be; NULL if there is no room. Within bookkeeping. */
struct function *iflame_construct_record(const struct construct *construct);

/* Its FUNCTION record if it has one in this process's trace, or 0. It may be NULL. */
trace_ref iflame_construct_ref(const struct construct *construct);

#endif
