#include "runtime/locks/places.h"

#include "runtime/inline/settling.h"
#include "runtime/record/fibers.h"
#include "runtime/trace_locks.h"

enum { REMEMBERED_CALLS = 8 };

/* A call's slot is in a block, which is for one path. So a slot that has been seen before needs no settling.
 */
static _Thread_local struct remembered {
    const struct pass_slot *slot;
    const struct tree *tree;
    struct lock_place place;
} remembered[REMEMBERED_CALLS] __attribute__((tls_model(IFLAME_TLS_MODEL)));

static void save_position(struct lock_work *work)
{
    work->position = iflame_position;
    work->pinned_top = iflame_pinned_top();
}

static struct thread *settle(void)
{
    struct thread *thread = iflame_thread_ready(0);
    if (thread && thread->fiber)
        iflame_fibers_catch_up();
    return thread;
}

static void unsettle(const struct lock_work *work)
{
    struct thread *thread = work->position != SETTLED ? iflame_thread_recording() : NULL;
    if (thread && !iflame_thread_is_parked())
        iflame_unsettle_interrupted(thread, work->position, work->pinned_top);
}

/* Bookkeeping comes first, since it goes by the position to name the call that has waited. */
struct thread *iflame_lock_work_begin(struct lock_work *work)
{
    save_position(work);
    iflame_bookkeeping_begin(&work->bookkeeping);
    return settle();
}

void iflame_lock_work_end(const struct lock_work *work)
{
    unsettle(work);
    iflame_bookkeeping_end(&work->bookkeeping);
}

static struct lock_place place_of(const struct thread *thread)
{
    if (!thread || thread->suspended || !thread->tree->ref)
        return (struct lock_place){0};
    const struct frame *root = iflame_stack_root(thread->stack);
    struct frame *frame = iflame_thread_top(thread);
    iflame_inherited_replace(frame);
    uint64_t path = (uint64_t)thread->tree->ref << 32;
    for (; frame->node == &iflame_no_node && frame != root; frame = iflame_open_frame(frame - 1))
        path |= TRACE_LOCK_PATH_TRUNCATED;
    if (frame->node == &iflame_no_node)
        return (struct lock_place){path, NULL};
    return (struct lock_place){path | frame->node->details->ref, frame->node};
}

__attribute__((noinline)) static struct lock_place find_and_remember(struct remembered *memory)
{
    struct lock_work work;
    save_position(&work);
    const struct thread *thread = settle();
    const struct lock_place place = place_of(thread);
    const struct pass_slot *slot = work.position;
    if (slot != SETTLED && (const void *)slot != slot->owner && place.node &&
        !(place.path & TRACE_LOCK_PATH_TRUNCATED)) {
        memory->slot = NULL;
        SIGNAL_FENCE();
        memory->tree = thread->tree;
        memory->place = place;
        SIGNAL_FENCE();
        memory->slot = slot;
    }
    unsettle(&work);
    return place;
}

struct lock_place iflame_lock_place(void)
{
    const struct pass_slot *slot = iflame_position;
    struct remembered *memory = &remembered[(uintptr_t)slot / sizeof *slot % REMEMBERED_CALLS];
    const struct thread *thread = iflame_local.thread;
    if (memory->slot == slot && memory->tree == thread->tree && !thread->suspended &&
        iflame_gate() == PASS_SYMBOL(thread).seen_gate)
        return memory->place;
    return find_and_remember(memory);
}
