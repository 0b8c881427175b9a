/* Each hook has a short path for the commonest case, an untimed call on a known path, and a general one. */
#include "runtime/hooks/hooks.h"

#include "runtime/record/adoption.h"
#include "runtime/record/calls.h"
#include "runtime/record/fibers.h"
#include "runtime/record/jumps.h"
#include "runtime/record/paths.h"
#include "runtime/record/timing.h"

#define PUBLIC_NAME_OF(hook) __attribute__((visibility("default"), weak, alias(#hook)))

PUBLIC_NAME_OF(iflame_enter_hook) void __cyg_profile_func_enter(void *function, void *call_site);
PUBLIC_NAME_OF(iflame_exit_hook) void __cyg_profile_func_exit(void *function, void *call_site);

__attribute__((noinline)) void iflame_enter(uintptr_t address, uintptr_t call_site, uintptr_t base,
                                            uintptr_t site)
{
    struct thread *thread = iflame_thread_ready(address);
    if (!thread)
        return;
    if (thread->fiber)
        iflame_fiber_note_call(thread, base);
    if (site) /* a zone is within the top call, whatever that is */
        base = iflame_jumps_repair(thread, base, call_site);

    struct frame *caller = iflame_calls_adopt_latecomers(thread);
    if (thread->suspended || caller->kind == FRAME_UNRECORDED)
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
    while (frame != root && (frame->address != address || iflame_frame_is_loose(frame)))
        frame = iflame_open_frame(iflame_slot_below(frame));
    return frame == root ? NULL : frame;
}

__attribute__((noinline)) static void leave(uintptr_t address)
{
    struct thread *thread = iflame_thread_ready(0);
    if (!thread)
        return;
    struct frame *frame = nearest_call(thread, address);
    if (!frame && thread->fiber) {
        iflame_fiber_note_return(thread);
        frame = nearest_call(thread, address);
    }
    if (frame)
        iflame_calls_return(thread, frame);
    else
        thread->record->unmatched_exits++;
}

/* The top frame, if the thread can go on from it as it is. */
static inline struct frame *current_top(void)
{
    return iflame_thread_has_no_news() && iflame_position == SETTLED ? iflame_local.top : NULL;
}

/* Whether a call is made by the top frame's function, and not after a jump out of it: it either has
 * a machine frame below that one's, or is inlined into the same and so shares its return address. */
static inline bool nests_in(const struct frame *top, uintptr_t base, uintptr_t call_site)
{
    if (!ARCH_HAS_FRAME_CHAIN)
        return top->base > FRAME_FIBER_ROOT;
    return base < top->base + (call_site == top->call_site) &&
           (base == top->base || arch_caller_of_frame(base) <= top->base);
}

void iflame_enter_hook(void *function, void *call_site)
{
    uintptr_t address = (uintptr_t)function, base = CALLER_FRAME();
    struct frame *top = current_top();
    struct node *node = NULL;
    if (LIKELY(top && nests_in(top, base, (uintptr_t)call_site) && !iflame_slot_may_be_end(top + 1) &&
               !iflame_local.thread->suspended && !iflame_node_is_inherited(top->node)))
        node = iflame_child_find(top->node, address);
    if (UNLIKELY(!node || node->address != address)) {
        iflame_enter(address, (uintptr_t)call_site, base, (uintptr_t)__builtin_return_address(0));
        return;
    }
    struct frame *frame = top + 1;
    iflame_frame_claim(frame, address, (uintptr_t)call_site);
    frame->node = node;
    iflame_frame_publish(frame, base);
    if (UNLIKELY(iflame_count_entry(node)))
        iflame_timing_begin(frame);
}

void iflame_exit_hook(void *function, void *call_site)
{
    (void)call_site;
    struct frame *top = current_top();
    if (UNLIKELY(!top || top->address != (uintptr_t)function || top->kind != FRAME_COUNTED ||
                 top->unwinding)) {
        leave((uintptr_t)function);
        return;
    }
    SIGNAL_SAFE_INCREMENT(&top->node->shared.exits);
    iflame_frame_pop(top);
}
