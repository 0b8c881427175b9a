#include "runtime/system/actions.h"

#include "runtime/system/arch.h"

enum { HAS_RESTORER = 0x04000000 };

#ifdef ARCH_X86_64
/* Unwinders know a signal frame by these very bytes, if no unwind table covers the one before them.
 * gdb also wants "sigaction" in the name. */
HIDDEN void iflame_sigaction_return(void);
__asm__(".pushsection .text\n"
        "nop\n"
        ".type iflame_sigaction_return, @function\n"
        ".globl iflame_sigaction_return\n"
        ".hidden iflame_sigaction_return\n"
        "iflame_sigaction_return:\n"
        "movq $15, %rax\n"
        "syscall\n"
        ".size iflame_sigaction_return, . - iflame_sigaction_return\n"
        ".popsection");
#endif

int iflame_action_get(int number, struct kernel_action *action)
{
    *action = (struct kernel_action){0};
    return (int)SYSCALL(rt_sigaction, number, NULL, action, sizeof action->mask);
}

int iflame_action_set(int number, signal_action *handler, unsigned long flags)
{
    struct kernel_action action = {handler, flags, NULL, UINT64_MAX};
#ifdef ARCH_X86_64
    action.flags |= HAS_RESTORER;
    action.restorer = iflame_sigaction_return;
#endif
    return (int)SYSCALL(rt_sigaction, number, &action, NULL, sizeof action.mask);
}
