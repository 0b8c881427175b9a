#include "runtime/record/gaps.h"

#include "runtime/system/clock.h"

enum { FRUITLESS_LOOKS_TO_RELAX = 256, MOST_WATCHED_RETURNS = 256 };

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

/* A signal handler that sees the word change meanwhile leaves an old value, which costs one more trap. */
static void set_watched_returns(uint64_t count)
{
    iflame_local.watched_returns = (uint32_t)iflame_smaller(count, MOST_WATCHED_RETURNS);
    PASS_SYMBOL(thread).expected = PASS_SYMBOL(thread).seen - (count > 0);
}

void iflame_gap_watch_returns(const struct thread *thread, uint64_t count)
{
    const struct sampler *sampler = &thread->sampler;
    if (sampler->source != SOURCE_NONE && !sampler->ring && !sampler->looks_seldom &&
        count > iflame_local.watched_returns)
        set_watched_returns(count);
}

bool iflame_gap_note_return(struct thread *thread)
{
    if (thread->sampler.ring || thread->sampler.source == SOURCE_NONE || thread->suspended) {
        set_watched_returns(0);
        return false;
    }
    uint64_t ticks = iflame_ticks();
    if ((int64_t)(ticks - thread->record->last_ticks) > (int64_t)iflame_ticks_of(SHORT_GAP_NS) &&
        iflame_gap_unaccounted(&thread->sampler, iflame_cpu_ns(0)) >= SHORTEST_WAIT_NS)
        return true;
    thread->record->last_ticks = ticks;
    return false;
}

void iflame_gap_count_return(void)
{
    set_watched_returns(iflame_local.watched_returns - (iflame_local.watched_returns > 0));
}
