#include "runtime/sample/relay.h"

#include "runtime/sample/signal_stack.h"
#include "runtime/state/thread.h"

#include <ucontext.h>

/* The saved vector registers need this alignment. A function may use the red zone below its stack pointer. */
enum { FRAME_ALIGNMENT = 64, RED_ZONE = 128 };

extern HIDDEN const char iflame_relays[RELAY_COUNT][RELAY_SIZE];
HIDDEN sighandler_t iflame_relay_targets[RELAY_COUNT];

sighandler_t iflame_relay_to(sighandler_t handler)
{
    if (handler == SIG_DFL || handler == SIG_IGN)
        return handler;
    handler = iflame_relay_target(handler);
    for (int i = 0; i < RELAY_COUNT; i++) {
        sighandler_t target = NULL;
        if (__atomic_compare_exchange_n(&iflame_relay_targets[i], &target, handler, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED) ||
            target == handler)
            return (sighandler_t)(uintptr_t)iflame_relays[i];
    }
    return handler;
}

sighandler_t iflame_relay_target(sighandler_t relay)
{
    uintptr_t index = ((uintptr_t)relay - (uintptr_t)iflame_relays) / RELAY_SIZE;
    return index < RELAY_COUNT ? iflame_relay_targets[index] : relay;
}

#ifdef ARCH_X86_64

#define CONTEXT_AT sizeof(void *)
#define STACK_POINTER(machine) ((uintptr_t)(machine).gregs[REG_RSP])

static void move_pointers(mcontext_t *machine, uintptr_t distance)
{
    if (machine->fpregs)
        machine->fpregs = (fpregset_t)((uintptr_t)machine->fpregs + distance);
}

#else

#define CONTEXT_AT sizeof(siginfo_t)
#define STACK_POINTER(machine) ((uintptr_t)(machine).sp)

static void move_pointers(mcontext_t *machine, uintptr_t distance)
{
    for (struct _aarch64_ctx *part = (void *)machine->__reserved; part->size;
         part = (void *)((char *)part + part->size))
        if (part->magic == EXTRA_MAGIC)
            ((struct extra_context *)part)->datap += distance;
}

#endif

uintptr_t iflame_relay_move_frame(uintptr_t frame)
{
    const struct signal_room *room = iflame_local.thread ? iflame_local.thread->sampler.room : NULL;
    if (!room)
        return 0;
    uintptr_t bottom = (uintptr_t)room->stack.ss_sp;
    uintptr_t size = bottom + room->stack.ss_size - frame;
    const ucontext_t *context = (const ucontext_t *)(frame + CONTEXT_AT);
    /* Another handler may have called the relay, and then no frame of the kernel's starts here. */
    if (frame - bottom >= room->stack.ss_size || size < CONTEXT_AT + sizeof context->uc_mcontext ||
        context->uc_stack.ss_sp != room->stack.ss_sp || context->uc_stack.ss_size != room->stack.ss_size ||
        STACK_POINTER(context->uc_mcontext) - bottom < room->stack.ss_size)
        return 0;
    uintptr_t distance =
        (STACK_POINTER(context->uc_mcontext) - RED_ZONE - size - frame) & -(uintptr_t)FRAME_ALIGNMENT;
    for (uintptr_t at = frame; at < frame + size; at += sizeof at)
        *(uintptr_t *)(at + distance) = *(const uintptr_t *)at;
    move_pointers(&((ucontext_t *)(frame + distance + CONTEXT_AT))->uc_mcontext, distance);
    return distance;
}
