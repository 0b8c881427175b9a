#include "runtime/sample/signal_stack.h"

#include "runtime/settings.h"
#include "runtime/system/kernel.h"
#include "runtime/system/memory.h"
#include "runtime/unwind/unwind.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum {
    /* A handler of the program's that has no relay may run here too; see relay.h. */
    STACK_SIZE = 1 << 20,
    /* What the kernel pushes for a signal, if it does not say. */
    USUAL_FRAME_SIZE = 3584,
    HANDLER_ALLOWANCE = 4096,
};

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

#if defined(ARCH_X86_64)
#define CALL_ON_STACK "push %rbp\nmov %rsp, %rbp\nmov %rdx, %rsp\ncall *%rsi\nleave\nret\n"
#elif defined(ARCH_AARCH64)
#define CALL_ON_STACK                                                                                        \
    "stp x29, x30, [sp, #-16]!\nmov x29, sp\nmov sp, x2\nblr x1\nmov sp, x29\nldp x29, x30, [sp], "          \
    "#16\nret\n"
#else
#define CALL_ON_STACK "" /* no signal is sent there */
#endif
__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".type iflame_call_on_stack, %function\n"
        ".globl iflame_call_on_stack\n"
        ".hidden iflame_call_on_stack\n"
        "iflame_call_on_stack:\n" CALL_ON_STACK ".size iflame_call_on_stack, . - iflame_call_on_stack\n"
        ".popsection");

/* From the bottom: a guard page, the stack, the unwinder and the struct itself. */
static struct signal_room *make_room(void)
{
    size_t page = getauxval(AT_PAGESZ);
    size_t unwinder_size =
        iflame_settings.unwind == TRACE_UNWIND_OFF ? 0 : iflame_round_up(iflame_unwinder_size(), page);
    size_t room_at = page + STACK_SIZE + unwinder_size;
    char *memory = iflame_map_zeros(room_at + sizeof(struct signal_room));
    if (!memory)
        return NULL;
    SYSCALL(mprotect, memory, page, PROT_NONE);
    struct signal_room *room = (void *)(memory + room_at);
    room->stack = (stack_t){.ss_sp = memory + page, .ss_size = STACK_SIZE};
    room->unwinder = (void *)(memory + page + STACK_SIZE);
    return room;
}

/* The signal may come while one of the program's handlers is running there. */
static bool holds_two_handlers(const stack_t *stack)
{
    size_t frame_size = getauxval(AT_MINSIGSTKSZ);
    return stack->ss_size >= 2 * (frame_size ? frame_size : USUAL_FRAME_SIZE) + HANDLER_ALLOWANCE;
}

bool iflame_signal_stack_ready(struct sampler *sampler)
{
    stack_t current = {.ss_flags = SS_DISABLE};
    if (!ARCH_HAS_FRAME_CHAIN || (!sampler->room && !(sampler->room = make_room())) ||
        SYSCALL(sigaltstack, NULL, &current))
        return false;
    if (current.ss_flags & SS_DISABLE)
        return !SYSCALL(sigaltstack, &sampler->room->stack, NULL);
    int saved_errno = errno; /* getauxval sets it */
    bool is_roomy = holds_two_handlers(&current);
    errno = saved_errno;
    return is_roomy;
}

void iflame_run_in_room(const struct signal_room *room, ucontext_t *context, void (*function)(void *),
                        void *argument)
{
    char *bottom = room->stack.ss_sp;
    if ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom < STACK_SIZE) {
        function(argument);
        return;
    }
    /* A stack that was set within a handler is gone when that returns. This sets it by the same means. */
    if (context->uc_stack.ss_size == 0)
        context->uc_stack = room->stack;
    iflame_call_on_stack(argument, function, bottom + STACK_SIZE);
}
