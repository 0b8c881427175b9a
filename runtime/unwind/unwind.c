#include "runtime/unwind/unwind.h"

#include "runtime/system/arch.h"
#include "runtime/system/kernel.h"

#include <ucontext.h>

size_t iflame_unwinder_size(void)
{
    return 4096;
}

void iflame_unwind_start(enum trace_unwind method)
{
    (void)method;
}

static uintptr_t frame_pointer(const ucontext_t *context)
{
#if defined(ARCH_X86_64)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RBP];
#elif defined(ARCH_AARCH64)
    return context->uc_mcontext.regs[29];
#else
    (void)context;
    return 0;
#endif
}

void iflame_unwind(struct unwinder *unwinder, const void *context, uintptr_t last_frame, struct chain *chain)
{
    (void)unwinder;
    chain->length = 0;
    chain->complete = false;
    uintptr_t address = iflame_context_address(context), frame = frame_pointer(context);
    while (address && chain->length < chain->capacity) {
        chain->addresses[chain->length++] = address;
        chain->complete = frame && frame == last_frame;
        const uintptr_t *record = (const uintptr_t *)frame;
        if (chain->complete || frame % 8 || !iflame_word_is_readable(record) ||
            !iflame_word_is_readable(record + 1) || record[0] <= frame)
            return;
        address = record[1] - 1;
        frame = record[0];
    }
}
