#include "runtime/process/inherited.h"

#include "runtime/heap/update.h"
#include "runtime/state/thread.h"
#include "runtime/trace/records.h"

void iflame_inherited_detach(void)
{
    const struct thread *thread = iflame_local.thread;
    if (!iflame_records_make_private(iflame_heap_updating) || !thread)
        return;
    /* The parent may yet give these nodes tables that are not in the child's memory. */
    for (struct frame *frame = iflame_thread_top(thread);
         !iflame_frame_is_root(frame = iflame_frame_on_path(frame)); frame = iflame_open_frame(frame - 1))
        iflame_children_init(frame->node);
}
