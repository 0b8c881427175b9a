#include "runtime/record/relabelling.h"

#include "runtime/record/adoption.h"
#include "runtime/record/calls.h"
#include "runtime/record/timing.h"
#include "runtime/settings/settings.h"
#include "runtime/trace/records.h"

/* A signal handler only pushes above the calls that are being moved, unless one of its own folds onto them.
 * That takes a deep path or a filling budget, so a stack up to this depth moves without the cost of blocking
 * signals. */
enum { DEEPEST_OPEN_MOVE = 48 };

/* A node has no count of the calls that pass through it, so nothing could stand in for their time: they
 * and their successors are all timed. */
static void mark_as_split(struct thread *thread, bool start_clocks)
{
    if (!iflame_timing_is_on())
        return;
    for (struct frame *frame = iflame_top_frame(); !iflame_frame_is_root(frame = iflame_frame_on_path(frame));
         frame = iflame_open_frame(frame - 1)) {
        if (frame->node == &iflame_no_node)
            continue;
        frame->node->details->shared.histogram.split = 1;
        iflame_timing_insist(frame->node);
        if (start_clocks && iflame_frame_may_be_timed(frame))
            iflame_timing_adopt(thread, frame, 0);
    }
}

void iflame_labels_adopt(struct thread *thread)
{
    mark_as_split(thread, false);
    iflame_calls_adopt(thread);
    mark_as_split(thread, true);
}

void iflame_labels_move_calls(struct thread *thread)
{
    struct bookkeeping work;
    bool may_fold = iflame_stack_depth(thread->stack, iflame_local.top) > DEEPEST_OPEN_MOVE ||
                    iflame_records_fullness >= FULLNESS_FOLDING;
    if (may_fold)
        iflame_bookkeeping_begin(&work);
    iflame_clocks_hold(thread, iflame_timing_is_on());
    iflame_clocks_stop(thread, iflame_top_frame(), NULL);
    iflame_labels_adopt(thread);
    iflame_clocks_hold(thread, false);
    if (may_fold)
        iflame_bookkeeping_end(&work);
}

void iflame_labels_finish_change(struct thread *thread)
{
    if (LIKELY(!thread->labels.changing))
        return;
    iflame_labels_move_calls(thread);
    thread->labels.changing = false;
}
