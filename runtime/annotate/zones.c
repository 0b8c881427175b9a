#include "runtime/annotate/zones.h"

#include "runtime/hooks/hooks.h"
#include "runtime/record/calls.h"
#include "runtime/record/fibers.h"
#include "runtime/record/jumps.h"
#include "runtime/record/timing.h"
#include "runtime/settings/settings.h"

/* A scope is its zone's depth and the index of its text, or one of these. No zone is at depth 0. */
enum { SCOPE_UNRECORDED, SCOPE_REFUSED };

/* Deep recursion has functions between its zones, and a loop that ends none has not. */
enum { LONGEST_DEEP_RUN = 16 };

/* The stack pointer of the function that has called iflame.h, since link/api.c gets here by tail calls. If a
 * call there is no jump, the value is lower than that function's: still safe, but it decides fewer cases. */
#define CALLERS_STACK_POINTER() ((uintptr_t)__builtin_dwarf_cfa())

static size_t scope_of(const struct thread *thread, const struct frame *frame)
{
    size_t text = (frame->address - (uintptr_t)iflame_texts) / sizeof(struct user_text);
    return (size_t)iflame_stack_depth(thread->stack, frame) * MOST_TEXTS + text;
}

static struct thread *thread_on_its_stack(void)
{
    struct thread *thread = iflame_thread_ready(0);
    if (thread && thread->fiber)
        iflame_fibers_catch_up();
    return thread;
}

static bool is_too_deep(const struct thread *thread, struct frame *top)
{
    if (iflame_stack_depth(thread->stack, top) < TRACE_DEEPEST_ZONES)
        return false;
    for (int i = 0; i < LONGEST_DEEP_RUN; i++, top = iflame_open_frame(top - 1))
        if (!iflame_frame_is_zone(top))
            return false;
    return true;
}

static void refuse(struct thread *thread, const struct frame *top)
{
    if (thread->refused_zones.under != top)
        thread->refused_zones = (struct refused_zones){.under = top};
    thread->refused_zones.count++;
    iflame_misuse(TRACE_MISUSE_ZONE_DEPTH);
}

static bool end_refused(struct thread *thread, const struct frame *top)
{
    if (thread->refused_zones.under != top || thread->refused_zones.count == 0)
        return false;
    thread->refused_zones.count--;
    return true;
}

/* The frame whose machine frame a new zone shares. A loose one may be that of a call which has ended. */
static const struct frame *host_of_zone(struct frame *frame, uintptr_t stack_pointer)
{
    while (iflame_frame_is_loose(frame) &&
           (frame->base < stack_pointer || frame->base == iflame_open_frame(frame - 1)->base))
        frame = iflame_open_frame(frame - 1);
    return frame;
}

/* Outside every call a zone lies above all machine frames, so that no call is taken for a jump out of it. */
static uintptr_t base_under(const struct thread *thread, const struct frame *top)
{
    if (!iflame_frame_is_root(top))
        return top->base;
    return (thread->stack->high ? thread->stack->high : UINTPTR_MAX) - 1;
}

/* A thread remembers one run of zones, and gives it up only for another long one. `neighbour` is the zone's
 * caller or its callee, and `under` is what iflame_skip_zones has made of that. */
static void note_run(struct thread *thread, struct frame *zone, const struct frame *neighbour,
                     struct frame *under)
{
    if (under == neighbour) {
        size_t length = 0;
        for (under = zone; iflame_frame_is_held_zone(under); length++)
            under = iflame_open_frame(under - 1);
        if (length < LONGEST_DEEP_RUN && zone != thread->zone_run.top)
            return;
    }
    thread->zone_run.top = NULL;
    SIGNAL_FENCE();
    thread->zone_run.under = under;
    SIGNAL_FENCE();
    thread->zone_run.top = zone;
}

size_t iflame_zones_begin(const char *name)
{
    struct thread *thread = thread_on_its_stack();
    if (!thread)
        return SCOPE_UNRECORDED;
    uintptr_t address = (uintptr_t)iflame_text_intern(TEXT_ZONE, name);
    struct frame *top = iflame_top_frame();
    if (UNLIKELY(is_too_deep(thread, top))) {
        refuse(thread, top);
        return SCOPE_REFUSED;
    }
    const struct frame *host = host_of_zone(top, CALLERS_STACK_POINTER());
    uintptr_t call_site = iflame_frame_is_inline(host) ? host->call_site & ~INLINE_MARKS : host->call_site;
    const struct frame *before = iflame_below_loose_frames(top);
    iflame_enter(address, call_site, base_under(thread, host), 0);
    /* A signal handler may have dropped loose frames meanwhile, or left some. */
    struct frame *frame = iflame_below_loose_frames(iflame_top_frame());
    if (frame == before || frame->address != address)
        return SCOPE_UNRECORDED;
    frame->stack_mark = CALLERS_STACK_POINTER();
    thread->has_stack_marks = true;
    if (frame->stack_mark >= thread->cleanup_stack_pointer) /* that clean-up is over */
        thread->cleanup_stack_pointer = 0;
    struct frame *caller = iflame_open_frame(frame - 1);
    note_run(thread, frame, caller, iflame_skip_zones(thread, caller));
    if (thread->refused_zones.under == frame) /* an earlier frame in this slot was left by a jump */
        thread->refused_zones.count = 0;
    size_t scope = scope_of(thread, frame);
    /* Whoever marks a zone wants it timed, however short it is. */
    if (frame->kind == FRAME_COUNTED && iflame_timing_is_on())
        iflame_timing_begin(frame);
    return scope;
}

static void end_top_zone(struct thread *thread, struct frame *zone)
{
    struct frame *under = iflame_skip_zones(thread, zone);
    iflame_calls_return(thread, zone);
    note_run(thread, iflame_top_frame(), zone, under);
}

/* Whether the caller may be the function that began the zone. One of the pass then runs on a block that is
 * anchored there. Any other finds the position settled. */
static bool may_be_owner(struct frame *zone, const struct pass_slot *position, uintptr_t stack_pointer)
{
    const struct block_state *state = iflame_block_state(position->owner);
    if (!state)
        return true;
    if (state->key.anchor == PASS_NONE)
        return !iflame_frame_is_around(zone, stack_pointer);
    const struct pass_site *site = pass_site_of(position, state->key.descriptor);
    return site && site->frame == state->key.anchor;
}

/* The top frame, for a function that ends a zone. Calls on shared paths can leave their frames above the
 * zone, as nothing tells where they were on the machine stack, and those are ended first. */
static struct frame *top_for_end(struct thread *thread, const struct pass_slot *position,
                                 uintptr_t stack_pointer)
{
    bool is_shared = false;
    struct frame *top = iflame_top_frame(), *frame = top;
    for (; iflame_frame_is_unmarked(frame); frame = iflame_open_frame(frame - 1))
        is_shared |= iflame_frame_is_loose(frame) || iflame_frame_shares_path(frame);
    if (!is_shared || !iflame_frame_is_zone(frame) || !may_be_owner(frame, position, stack_pointer))
        return top;
    iflame_calls_end_above(thread, frame);
    return frame;
}

/* While the gate is shut there may be no TLS. */
static const struct pass_slot *position_of_caller(void)
{
    return iflame_gate_is_open() ? iflame_position : SETTLED;
}

void iflame_zones_end(void)
{
    const struct pass_slot *position = position_of_caller();
    struct thread *thread = thread_on_its_stack();
    if (!thread)
        return;
    struct frame *top = top_for_end(thread, position, CALLERS_STACK_POINTER());
    if (!iflame_frame_is_zone(top))
        iflame_misuse(TRACE_MISUSE_ZONE_NOT_BEGUN);
    else if (!end_refused(thread, top))
        end_top_zone(thread, top);
}

/* The zone may be gone, as when its C++ coroutine has been suspended. Whatever then looks like it below
 * a function is another, so the search stops there. */
void iflame_zones_end_scope(size_t scope)
{
    const struct pass_slot *position = position_of_caller();
    struct thread *thread = scope == SCOPE_UNRECORDED ? NULL : thread_on_its_stack();
    if (!thread)
        return;
    struct frame *frame = top_for_end(thread, position, CALLERS_STACK_POINTER());
    if (scope == SCOPE_REFUSED) {
        end_refused(thread, frame);
        return;
    }
    while (iflame_frame_is_zone(frame) && iflame_stack_depth(thread->stack, frame) > scope / MOST_TEXTS)
        frame = iflame_open_frame(frame - 1);
    if (!iflame_frame_is_zone(frame) || scope_of(thread, frame) != scope) {
        iflame_misuse(TRACE_MISUSE_ZONE_NOT_BEGUN);
        return;
    }
    frame->unwinding |= thread->cleanup_stack_pointer == CALLERS_STACK_POINTER();
    iflame_calls_return(thread, frame);
}
