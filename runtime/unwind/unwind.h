/* Walks the machine stack of the calling thread from a signal's context. It takes no lock, allocates
 * nothing and survives any stack, so it may run in a signal handler that has interrupted dlopen or malloc. */
#ifndef IFLAME_UNWIND_H
#define IFLAME_UNWIND_H

#include "runtime/trace_format.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One thread's caches: iflame_unwinder_size() zeroed bytes, aligned to a page. */
struct unwinder;
size_t iflame_unwinder_size(void);

/* Call once at start-up, where locks may still be taken. */
void iflame_unwind_start(enum trace_unwind method);

/* The address of the instruction that a signal interrupted; 0 on a processor that is not known.
 * `context` is a handler's third argument. Needs no iflame_unwind_start. */
uintptr_t iflame_context_address(const void *context);

struct chain {
    /* Innermost first: the interrupted instruction, and then an address within each call instruction. */
    uintptr_t *addresses;
    size_t capacity, length;
    bool complete; /* it reached `last_frame`, or the start of the thread */
};

/* Fills the chain, up to and with the machine frame whose frame pointer is `last_frame`; 0 asks for all. */
void iflame_unwind(struct unwinder *unwinder, const void *context, uintptr_t last_frame, struct chain *chain);

#endif
