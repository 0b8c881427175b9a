#include "runtime/unwind/unwind.h"

#include <ucontext.h>

uintptr_t iflame_context_address(const void *context)
{
    const mcontext_t *machine = &((const ucontext_t *)context)->uc_mcontext;
#if defined(__x86_64__)
    return (uintptr_t)machine->gregs[REG_RIP];
#elif defined(__i386__)
    return (uintptr_t)machine->gregs[REG_EIP];
#elif defined(__aarch64__)
    return (uintptr_t)machine->pc;
#elif defined(__arm__)
    return machine->arm_pc;
#elif defined(__riscv)
    return machine->__gregs[REG_PC];
#else
    (void)machine;
    return 0;
#endif
}
