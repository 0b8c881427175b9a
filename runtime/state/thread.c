#include "runtime/state/thread.h"

#include "runtime/system/proc.h"

struct frame iflame_parked[2] = {{.address = ROOT_ADDRESS}};

_Thread_local struct local iflame_local __attribute__((tls_model(IFLAME_TLS_MODEL))) = {.top = iflame_parked};

_Thread_local struct pass_thread PASS_SYMBOL(thread)
    __attribute__((tls_model(IFLAME_TLS_MODEL))) = FIRST_PASS_THREAD;

void iflame_watch(const volatile uint64_t *word)
{
    iflame_local.watched_returns = 0;
    PASS_SYMBOL(thread).watched = word ? word : &iflame_no_callee.zero;
    iflame_note_watched_word(*PASS_SYMBOL(thread).watched);
}

struct thread *iflame_thread_recording(void)
{
    struct thread *thread = iflame_gate_is_open() ? iflame_local.thread : NULL;
    return thread && iflame_tree_is_current(thread->tree) ? thread : NULL;
}

struct frame *iflame_thread_top(const struct thread *thread)
{
    return iflame_open_frame(iflame_thread_is_parked() ? thread->stack->top : iflame_local.top);
}

void iflame_thread_park(void)
{
    struct frame *top = iflame_local.top;
    if (top == iflame_parked)
        return;
    iflame_local.thread->stack->top = top;
    SIGNAL_FENCE();
    iflame_local.top = iflame_parked;
}

void iflame_thread_mute(void)
{
    iflame_local.muted++;
    iflame_thread_park();
}

void iflame_thread_unmute(void)
{
    iflame_local.muted--;
}

bool iflame_in_vfork_child(void)
{
    if (iflame_local.vfork_parent && iflame_local.vfork_parent != iflame_pid())
        return true;
    iflame_local.vfork_parent = 0;
    return false;
}

const struct pass_slot *iflame_position_in_call(const struct thread *thread, const struct pass_slot *position)
{
    const struct pass_slot *slot = position == SETTLED ? iflame_local.settled_from : NULL;
    const struct timer *top = slot ? iflame_frame_timer(iflame_thread_top(thread)) : NULL;
    return top && top->owner->block == slot->owner ? slot : position;
}
