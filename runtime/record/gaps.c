#include "runtime/record/gaps.h"

#include "runtime/system/clock.h"

enum { FRUITLESS_LOOKS_TO_RELAX = 256 };

uint64_t iflame_gap_unaccounted(const struct sampler *sampler, uint64_t cpu_ns)
{
    int64_t waited = (int64_t)(iflame_clock_ns(CLOCK_MONOTONIC) - cpu_ns - sampler->accounted_ns);
    return waited > 0 ? (uint64_t)waited : 0;
}

void iflame_gap_note_fruitless_look(struct sampler *sampler)
{
    if (++sampler->fruitless_looks == FRUITLESS_LOOKS_TO_RELAX)
        sampler->long_gap = (int64_t)iflame_ticks_of(LONG_GAP_NS);
}

uint64_t iflame_gap_look(struct thread *thread, uint64_t ticks)
{
    if (iflame_local.bookkeeping_depth)
        return ticks;
    if (iflame_gap_unaccounted(&thread->sampler, iflame_cpu_ns(0)) < SHORTEST_WAIT_NS) {
        iflame_gap_note_fruitless_look(&thread->sampler);
        return ticks;
    }
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_bookkeeping_end(&work);
    return thread->record->last_ticks; /* so that a wait as bookkeeping ends is in the next gap */
}
