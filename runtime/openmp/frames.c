#include "runtime/openmp/frames.h"

#include "runtime/hooks/hooks.h"
#include "runtime/inline/settling.h"
#include "runtime/record/fibers.h"
#include "runtime/state/phase.h"

const struct construct *iflame_construct_here(enum trace_construct_kind kind, uintptr_t code)
{
    if (!iflame_process_records(false))
        return NULL;
    struct pass_slot *position = iflame_position;
    const struct frame *others = iflame_pinned_top();
    struct thread *thread = iflame_thread_ready(0);
    if (!thread)
        return NULL;
    if (thread->fiber)
        iflame_fibers_catch_up();
    const struct construct *construct = iflame_construct_of_calls(thread, kind, code, position);
    iflame_unsettle_interrupted(thread, position, others);
    return construct;
}

struct construct_call iflame_construct_enter(const struct construct *construct, void *frame, void *call_site)
{
    const struct construct_call call = {iflame_construct_address(construct), iflame_position,
                                        iflame_pinned_top()};
    iflame_enter(call.address, (uintptr_t)call_site, (uintptr_t)frame,
                 (uintptr_t)__builtin_return_address(0));
    return call;
}

void iflame_construct_leave(const struct construct_call *call)
{
    iflame_exit_hook((void *)call->address, NULL);
    const struct block_state *caller = iflame_block_state(call->position->owner);
    if (caller && iflame_thread_has_no_news() && iflame_block_is_current(iflame_local.thread, caller))
        iflame_unsettle(iflame_local.thread, call->position, call->pinned_top);
}

/* Within an outer region, a thread is the first of each team that it opens. */
void iflame_team_note_number(uint32_t number)
{
    struct thread *thread = iflame_thread_recording();
    uint32_t *noted = thread ? &thread->record->team_number : NULL;
    if (noted && !*noted)
        *noted = number + 1;
    else if (noted && number > 0 && *noted != number + 1)
        *noted = TRACE_SEVERAL;
}
