#include "runtime/record/fibers.h"

#include "runtime/record/adoption.h"
#include "runtime/record/calls.h"
#include "runtime/record/jumps.h"
#include "runtime/record/paths.h"
#include "runtime/record/relabelling.h"
#include "runtime/record/timing.h"
#include "runtime/state/phase.h"
#include "runtime/state/position.h"
#include "runtime/state/signal_room.h"
#include "runtime/trace/records.h"

enum { BUCKET_BITS = 12 };

struct fiber {
    struct stack stack;
    struct fiber *next;    /* in its bucket, or among the free */
    struct fiber *sequel;  /* that its uc_link belonged to */
    struct fiber *resumer; /* that last switched to it */
    bool started;
    bool in_use; /* by some thread, right now */
};

/* Which stack a ucontext_t belongs to. It is kept at the end of uc_sigmask, of whose 128 bytes the
 * kernel uses the first 8. The check tells it from what else may lie there. */
struct context_tag {
    struct fiber *fiber;
    uintptr_t salt, mark, check;
};

/* Coroutines by the start of their machine stack. They have no call that ends them, so each keeps
 * its shadow stack until another is made in the same place. */
static struct fiber *coroutines[1 << BUCKET_BITS];
static struct fiber *free_fibers;
static uint32_t salts_made;

static struct context_tag *tag_in(const ucontext_t *context)
{
    return (struct context_tag *)(uintptr_t)(&context->uc_sigmask + 1) - 1;
}

static uintptr_t check_of(const struct context_tag *tag)
{
    return ((uintptr_t)tag->fiber ^ (uintptr_t)coroutines ^ tag->mark) * 0x9E3779B1U + tag->salt;
}

static bool is_valid(const struct context_tag *tag)
{
    return tag->check == check_of(tag) && (!tag->fiber || tag->fiber->stack.salt == tag->salt);
}

static void write_tag(ucontext_t *context, struct fiber *fiber, uint32_t mark)
{
    struct context_tag tag = {fiber, fiber ? fiber->stack.salt : OWN_STACK_SALT, mark, 0};
    tag.check = check_of(&tag);
    *tag_in(context) = tag;
}

/* With signals blocked. */
static void attach(struct thread *thread, struct fiber *fiber)
{
    if (fiber == thread->fiber)
        return;
    iflame_clocks_stop(thread, iflame_top_frame(), NULL);
    thread->stack->top = iflame_local.top;
    thread->left_low = thread->stack->low;
    thread->left_high = thread->stack->high;
    /* Pairs with the exchange below, on the thread that takes the fiber next. */
    if (thread->fiber)
        __atomic_store_n(&thread->fiber->in_use, false, __ATOMIC_RELEASE);
    /* A fiber that seems to run on two threads was left by a switch that nobody declared. */
    if (fiber && __atomic_exchange_n(&fiber->in_use, true, __ATOMIC_ACQUIRE))
        fiber = NULL;
    thread->fiber = fiber;
    thread->switch_announced = false;
    thread->stack = fiber ? &fiber->stack : &thread->own;
    iflame_local.top = thread->stack->top;
    if (thread->stack->tree != thread->tree)
        iflame_calls_adopt(thread);
    else if (iflame_stack_root(thread->stack)->node != iflame_labels_root(thread))
        iflame_labels_adopt(thread);
    else
        iflame_clocks_start(thread, iflame_top_frame(), NULL);
}

static void switch_to(struct thread *thread, struct fiber *fiber)
{
    if (fiber == thread->fiber)
        return;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    attach(thread, fiber);
    iflame_bookkeeping_end(&work);
}

void iflame_fiber_go_home(struct thread *thread)
{
    switch_to(thread, NULL);
}

/* Ends the calls of a fiber that will never run again. Returns false if another thread still has it.
 * With signals blocked. */
static bool empty(struct thread *thread, struct fiber *fiber)
{
    struct fiber *current = thread->fiber == fiber ? NULL : thread->fiber;
    attach(thread, fiber);
    bool emptied = thread->fiber == fiber;
    if (emptied)
        iflame_calls_abandon_above(thread, iflame_stack_root(thread->stack));
    attach(thread, current);
    return emptied;
}

/* With the process lock. */
static struct fiber *take_fiber(void)
{
    struct fiber *fiber = free_fibers;
    if (fiber) {
        free_fibers = fiber->next;
        return fiber;
    }
    fiber = iflame_allocate(sizeof *fiber);
    if (fiber && iflame_stack_init(&fiber->stack))
        return fiber;
    iflame_records_note_out_of_memory();
    return NULL;
}

bool iflame_fibers_were_made(void)
{
    return salts_made > 0;
}

static void prepare(struct fiber *fiber, void *stack, size_t size, struct fiber *sequel)
{
    fiber->stack.low = (uintptr_t)stack;
    fiber->stack.high = (uintptr_t)stack + size;
    /* Far apart, so that another stack's mark reads as a depth that is not there. */
    fiber->stack.salt = OWN_STACK_SALT + (SHARED_ADD(&salts_made, 1) + 1) * 0x9E3779B1U;
    iflame_stack_root(&fiber->stack)->base = FRAME_FIBER_ROOT;
    fiber->sequel = sequel;
    fiber->started = false;
}

struct fiber *iflame_fibers_create(void *stack, size_t size)
{
    if (!iflame_thread_ready(0))
        return NULL;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_lock();
    struct fiber *fiber = take_fiber();
    iflame_unlock();
    if (fiber)
        prepare(fiber, stack, size, NULL);
    iflame_bookkeeping_end(&work);
    return fiber;
}

void iflame_fibers_switch(struct fiber *fiber)
{
    struct thread *thread = iflame_thread_ready(0);
    if (!thread || fiber == thread->fiber)
        return;
    thread->announcer = thread->fiber;
    switch_to(thread, fiber);
    thread->switch_announced = true;
}

void iflame_fibers_destroy(struct fiber *fiber)
{
    struct thread *thread = fiber ? iflame_thread_ready(0) : NULL;
    if (!thread)
        return;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    if (fiber->stack.salt && empty(thread, fiber)) {
        fiber->stack.salt = 0;
        iflame_lock();
        fiber->next = free_fibers;
        free_fibers = fiber;
        iflame_unlock();
    }
    iflame_bookkeeping_end(&work);
}

/* With the process lock. */
static struct fiber *coroutine_at(uintptr_t low)
{
    struct fiber **bucket = &coroutines[low * HASH_FACTOR >> (64 - BUCKET_BITS)];
    struct fiber *fiber = *bucket;
    while (fiber && fiber->stack.low != low)
        fiber = fiber->next;
    if (!fiber && (fiber = take_fiber())) {
        fiber->stack.low = low;
        fiber->next = *bucket;
        /* A fork by another thread may copy the list at any moment. */
        __atomic_store_n(bucket, fiber, __ATOMIC_RELEASE);
    }
    return fiber;
}

void iflame_fibers_before_makecontext(ucontext_t *context)
{
    struct thread *thread = iflame_thread_ready(0);
    if (!thread)
        return;
    iflame_fibers_catch_up();
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_lock();
    struct fiber *fiber = coroutine_at((uintptr_t)context->uc_stack.ss_sp);
    iflame_unlock();
    *tag_in(context) = (struct context_tag){0};
    if (fiber && empty(thread, fiber)) {
        const struct context_tag *link = context->uc_link ? tag_in(context->uc_link) : NULL;
        prepare(fiber, context->uc_stack.ss_sp, context->uc_stack.ss_size,
                link && is_valid(link) ? link->fiber : NULL);
        write_tag(context, fiber, fiber->stack.salt);
    }
    iflame_bookkeeping_end(&work);
}

void iflame_fibers_before_getcontext(ucontext_t *context)
{
    iflame_fibers_catch_up();
    struct thread *thread = iflame_thread_if_started();
    write_tag(context, thread ? thread->fiber : NULL, iflame_jumps_mark());
}

void iflame_fibers_before_setcontext(const ucontext_t *context)
{
    struct thread *thread = iflame_thread_ready(0);
    const struct context_tag *tag = tag_in(context);
    if (!thread || !is_valid(tag))
        return;
    if (tag->fiber && tag->fiber != thread->fiber)
        tag->fiber->resumer = thread->fiber;
    switch_to(thread, tag->fiber);
    iflame_jumps_restore((uint32_t)tag->mark);
}

void iflame_fibers_before_swapcontext(ucontext_t *from, const ucontext_t *to)
{
    /* The contexts tell of this switch themselves, even if the program has announced it too. */
    struct thread *thread = iflame_thread_if_started();
    if (thread && thread->switch_announced && is_valid(tag_in(to)) &&
        iflame_is_between_fibers(thread, (uintptr_t)__builtin_frame_address(0)))
        switch_to(thread, thread->announcer);
    iflame_fibers_before_getcontext(from);
    iflame_fibers_before_setcontext(to);
}

static bool holds(const struct fiber *fiber, uintptr_t position)
{
    return fiber && position >= fiber->stack.low && position < fiber->stack.high;
}

/* Where a coroutine went on to is told by the machine stack: it is the one that its uc_link belonged
 * to when it was made, the one that last switched to it, or else the thread's own. The uc_link is
 * not read again, since the program may have freed it by now. */
static void follow_return(struct thread *thread, uintptr_t position)
{
    const struct fiber *fiber = thread->fiber;
    struct fiber *next = holds(fiber->resumer, position)  ? fiber->resumer
                         : holds(fiber->sequel, position) ? fiber->sequel
                                                          : NULL;
    struct bookkeeping work;
    iflame_bookkeeping_begin_uncollected(&work);
    /* That stack has been running since the coroutine's last clock reading, so its clocks start then. */
    uint64_t now = iflame_local.bookkeeping_start;
    iflame_local.bookkeeping_start = thread->record->last_ticks;
    attach(thread, next);
    iflame_local.bookkeeping_start = now;
    iflame_bookkeeping_collect(thread);
    iflame_bookkeeping_end(&work);
}

/* Until a coroutine has been seen to run, a call elsewhere is a signal handler's, before the switch. */
bool iflame_fiber_may_have_returned(const struct thread *thread)
{
    const struct fiber *fiber = thread->fiber;
    return fiber && fiber->started && iflame_position == SETTLED &&
           iflame_thread_top(thread) == iflame_stack_root(&fiber->stack);
}

void iflame_fiber_note_call(struct thread *thread, uintptr_t position)
{
    struct fiber *fiber = thread->fiber;
    if (holds(fiber, position))
        fiber->started = true;
    else if (iflame_fiber_may_have_returned(thread) && !iflame_signal_stack_in_use())
        follow_return(thread, position);
}

bool iflame_fiber_note_arrival(struct thread *thread, uintptr_t position)
{
    if (thread->switch_announced && iflame_is_between_fibers(thread, position) &&
        !iflame_signal_stack_in_use())
        return false;
    thread->switch_announced = false;
    if (thread->fiber)
        iflame_fiber_note_call(thread, position);
    return true;
}

void iflame_fiber_note_return(struct thread *thread)
{
    thread->fiber->started = true; /* even if it ran no hook */
    iflame_fiber_note_call(thread, (uintptr_t)__builtin_frame_address(0));
}

void iflame_fibers_catch_up(void)
{
    struct thread *thread = iflame_process_records(false) && iflame_local.thread && iflame_local.thread->fiber
                                ? iflame_thread_ready(0)
                                : NULL;
    if (thread && thread->fiber)
        iflame_fiber_note_call(thread, (uintptr_t)__builtin_frame_address(0));
}
