/* Walks the machine stack of the calling thread from a signal's context. It takes no lock, allocates
 * nothing and survives any stack, so it may run in a signal handler that has interrupted dlopen or malloc.
 * It needs under 4 KiB of stack. probe.h names the one race that is left.
 *
 * TRACE_UNWIND_DWARF follows .eh_frame. TRACE_UNWIND_FP follows the frame pointer, which is quicker, from
 * each call that .eh_frame has once shown to have one; it does not notice that a library was replaced.
 * In code without tables both trust the frame pointer, so a function there that neither sets nor uses that
 * register hides its caller. */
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
    /* Innermost first: the interrupted instruction, and then an address within each call instruction.
     * A frame that made no call, such as one that an earlier signal interrupted, has its next instruction. */
    uintptr_t *addresses;
    size_t capacity, length;
    bool complete; /* it reached `last_frame` or, if that is 0, the start of the thread or fiber */
};

/* Fills the chain, up to and with the machine frame whose frame pointer is `last_frame`; 0 asks for all.
 * On processors other than x86-64 and aarch64, it gets the interrupted instruction at most. */
void iflame_unwind(struct unwinder *unwinder, const void *context, uintptr_t last_frame, struct chain *chain);

#endif
