/* Stands in for the rest of this folder on processors that machine.h does not know. */
#include "runtime/unwind/unwind.h"

size_t iflame_unwinder_size(void)
{
    return 1;
}

void iflame_unwind_start(enum trace_unwind method)
{
    (void)method;
}

void iflame_unwind(struct unwinder *unwinder, const void *context, uintptr_t last_frame, struct chain *chain)
{
    (void)unwinder;
    (void)last_frame;
    uintptr_t address = iflame_context_address(context);
    chain->length = 0;
    chain->complete = false;
    if (address && chain->capacity)
        chain->addresses[chain->length++] = address;
}
