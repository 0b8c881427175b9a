#include "runtime/state/sinks.h"

const struct pass_descriptor iflame_no_callee;
struct pass_block iflame_settled = {.descriptor = &iflame_no_callee, .self = &iflame_settled};

/* Threads that race here all store the same. */
struct pass_block *iflame_sink(const struct pass_descriptor *descriptor)
{
    struct pass_block *sink = (struct pass_block *)(uintptr_t)pass_target(&descriptor->sink);
    if (__atomic_load_n(&sink->descriptor, __ATOMIC_ACQUIRE))
        return sink;
    pass_empty_slots(sink, descriptor);
    sink->self = sink;
    sink->caller = SETTLED;
    sink->state = PASS_BLOCK_IS_DEEP;
    __atomic_store_n(&sink->descriptor, descriptor, __ATOMIC_RELEASE);
    return sink;
}

void iflame_sink_trap(enum trap trap, struct trap_words *words)
{
    if (trap == TRAP_enter) {
        words->result = iflame_sink(words->descriptor);
        words->result->caller = words->saved = SETTLED;
        return;
    }
    struct pass_block *sink = words->block;
    if (trap == TRAP_begin)
        pass_timers(sink)[pass_begun_timer(words)].entries = LONGEST_COUNTDOWN;
    else if (trap == TRAP_pulse)
        pass_pulses(sink, sink->descriptor)[words->number] = LONGEST_COUNTDOWN;
    words->result = sink;
}
