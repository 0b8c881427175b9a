/* A processor without an unwinder still tells where a signal came. */
#include "tests/runtime/programs/sampling/unwind_support.h"

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number;
    iflame_unwind(unwinder, context, 0, &chain);
    EXPECT(chain.length == 1 && addresses[0] == (uintptr_t)info->si_addr && !chain.complete);
    _exit(0);
}

int main(void)
{
    start_unwinder();
    handle(SIGILL, on_fault, 0);
    __builtin_trap();
}
