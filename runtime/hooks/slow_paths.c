#include "runtime/hooks/slow_paths.h"

#include "runtime/hooks/guesses.h"
#include "runtime/record/adoption.h"
#include "runtime/record/calls.h"
#include "runtime/record/fibers.h"
#include "runtime/record/jumps.h"
#include "runtime/record/paths.h"

void iflame_enter_slowly(uintptr_t address, uintptr_t call_site, uintptr_t base, uintptr_t site)
{
    struct thread *thread = iflame_thread_ready(address);
    if (!thread)
        return;
    if (thread->fiber)
        iflame_fiber_note_call(thread, base);
    if (site) /* a zone is within the top call, whatever that is */
        base = iflame_jumps_repair(thread, base, call_site);
    if (iflame_local.misses_left < 0)
        iflame_guesses_grow(&thread->guesses);

    struct frame *caller = iflame_calls_adopt_latecomers(thread);
    if (thread->suspended || iflame_frame_kind(caller) == FRAME_UNRECORDED)
        iflame_calls_push_unrecorded(thread, address, call_site, base);
    else
        iflame_calls_push(address, call_site, base, site, caller,
                          iflame_path_child(thread, caller->node, address, site));
}

static struct frame *nearest_call(struct thread *thread, uintptr_t address)
{
    const struct frame *root = iflame_stack_root(thread->stack);
    /* The top may look free and not be: a function without a frame pointer can leave 0 in `base`. */
    struct frame *frame = iflame_local.top;
    while (frame != root && (iflame_frame_address(frame) != address || iflame_frame_is_loose(frame)))
        frame = iflame_open_frame(iflame_slot_below(frame));
    return frame == root ? NULL : frame;
}

void iflame_exit_slowly(uintptr_t address)
{
    struct thread *thread = iflame_thread_ready(0);
    if (!thread)
        return;
    struct frame *frame = nearest_call(thread, address);
    if (!frame && thread->fiber) {
        iflame_fiber_note_return(thread);
        frame = nearest_call(thread, address);
    }
    if (!frame) {
        thread->record->unmatched_exits++;
        return;
    }
    iflame_calls_return(thread, frame);
}
