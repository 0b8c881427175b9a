#include "runtime/state/signal_room.h"

#include "runtime/state/thread.h"

struct signal_room *iflame_signal_room(void)
{
    return iflame_local.thread ? iflame_local.thread->sampler.room : NULL;
}

static unsigned place_for(struct signal_room *room, const stack_t *stack)
{
    int flags = stack->ss_flags & SS_AUTODISARM;
    for (unsigned i = 1; i < HIDDEN_STACKS; i++)
        if (room->hidden[i].ss_sp == stack->ss_sp && room->hidden[i].ss_size == stack->ss_size &&
            room->hidden[i].ss_flags == flags)
            return i;
    room->latest = room->latest % (HIDDEN_STACKS - 1) + 1;
    room->hidden[room->latest] =
        (stack_t){.ss_sp = stack->ss_sp, .ss_flags = flags, .ss_size = stack->ss_size};
    return room->latest;
}

stack_t iflame_signal_room_hide(struct signal_room *room, const stack_t *stack)
{
    return (stack_t){.ss_sp = room->stack.ss_sp,
                     .ss_size =
                         room->stack.ss_size - (iflame_stack_is_none(stack) ? 0 : place_for(room, stack))};
}

const stack_t *iflame_signal_room_reveal(const struct signal_room *room, const stack_t *in_kernel)
{
    if (!room || iflame_stack_is_none(in_kernel) || in_kernel->ss_sp != room->stack.ss_sp ||
        room->stack.ss_size - in_kernel->ss_size >= HIDDEN_STACKS)
        return NULL;
    return &room->hidden[room->stack.ss_size - in_kernel->ss_size];
}

uintptr_t iflame_signal_stack_in_use(void)
{
    stack_t in_kernel = {.ss_flags = SS_DISABLE};
    SYSCALL(sigaltstack, NULL, &in_kernel);
    if (in_kernel.ss_flags & SS_ONSTACK)
        return (uintptr_t)in_kernel.ss_sp;
    const stack_t *hidden = iflame_signal_room_reveal(iflame_signal_room(), &in_kernel);
    return hidden && iflame_stack_holds(hidden, (uintptr_t)__builtin_frame_address(0))
               ? (uintptr_t)hidden->ss_sp
               : 0;
}
