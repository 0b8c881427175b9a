#include "runtime/sample/sources.h"

#include "runtime/record/gaps.h"
#include "runtime/sample/kernel_time.h"
#include "runtime/sample/perf.h"
#include "runtime/sample/samples.h"
#include "runtime/sample/signal_stack.h"
#include "runtime/sample/waits.h"
#include "runtime/settings/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/proc.h"
#include "runtime/system/tick.h"
#include "runtime/trace/records.h"

enum {
    HASTY_WATCHDOG_NS = 1000000, /* while waits come so fast that they crowd the ring */
    /* Short enough that the timer has run out at nearly every tick that finds the thread running. */
    EVERY_TICK_NS = 50000,
    BRIEF_THREAD_NS = 1000000,
    /* Perf's clock is stopped and started at each switch, which in a virtual machine takes microseconds. */
    COSTLY_SWITCH_INTERVAL_NS = 100000,
    COSTLY_REVIEWS = 3,
};

static bool samples_every_tick(void)
{
    return iflame_sample_period_ns() <= iflame_tick_ns();
}

/* A full first period would hide every thread that is shorter than that. */
static uint64_t first_period(uint64_t period_ns)
{
    uint64_t noise = iflame_ticks() * HASH_FACTOR >> 32;
    return 1 + (period_ns * noise >> 32);
}

static void arm_watchdog(struct sampler *sampler)
{
    uint64_t period_ns = sampler->ring_was_crowded ? HASTY_WATCHDOG_NS : WATCHDOG_NS;
    sampler->ring_was_crowded = false;
    iflame_timer_set(sampler, period_ns, period_ns);
}

static void arm_timer(struct sampler *sampler)
{
    if (sampler->source == SOURCE_TIMER ? samples_every_tick() : iflame_kernel_time_can_be_sampled())
        iflame_timer_set(sampler, EVERY_TICK_NS, EVERY_TICK_NS);
    else if (sampler->source == SOURCE_TIMER)
        iflame_timer_set(sampler, first_period(iflame_sample_period_ns()), iflame_sample_period_ns());
    else
        arm_watchdog(sampler);
}

/* A signal stands for the CPU time since the last one, which holds however the thread was preempted. For the
 * first of a burst of work, that would favour the burst's end. It fell at a random moment, so it stands for a
 * tick, unless a long system call has delayed it over many. */
uint64_t iflame_source_weigh(struct sampler *sampler, const struct interruption *signal,
                             uint64_t ns_since_last)
{
    if (!signal->from_timer || !samples_every_tick())
        return signal->periods * iflame_sample_period_ns();
    bool is_one_tick = iflame_waits_starts_burst(sampler) && ns_since_last > iflame_tick_ns() / 2 &&
                       !signal->ends_system_call;
    return is_one_tick ? iflame_tick_ns() : signal->periods * EVERY_TICK_NS;
}

static void use_source(struct thread *thread, enum sample_source source)
{
    thread->sampler.source = source;
    thread->record->samplers |= source == SOURCE_TIMER ? TRACE_SAMPLER_TIMER : TRACE_SAMPLER_PERF;
}

/* `first_ns` is 0, or the one period of an event that is then renewed. */
static void start_signals(struct thread *thread, uint64_t first_ns)
{
    struct sampler *sampler = &thread->sampler;
    sampler->reclaims_seen = iflame_signals_reclaims();
    if (first_ns)
        iflame_kernel_time_take(sampler);
    if (sampler->source == SOURCE_PERF_SIGNAL && !iflame_perf_start_signals(thread, first_ns))
        use_source(thread, SOURCE_TIMER);
    arm_timer(sampler);
}

static void stop_signals(struct sampler *sampler)
{
    iflame_perf_stop_signals(sampler);
    iflame_timer_delete(sampler);
}

void iflame_source_adapt(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    bool allowed = sampler->source != SOURCE_NONE && iflame_signal_stack_ready(sampler);
    if (allowed == sampler->takes_signals)
        return;
    sampler->takes_signals = allowed && iflame_timer_create(thread);
    if (sampler->takes_signals)
        start_signals(thread, first_period(iflame_sample_period_ns()));
    else
        stop_signals(sampler);
}

static void watch_for_waits(struct thread *thread)
{
    const struct sampler *sampler = &thread->sampler;
    iflame_waits_start(thread);
    if (sampler->ring || iflame_tick_word())
        iflame_watch(sampler->ring ? iflame_perf_head(sampler) : iflame_tick_word());
    else
        iflame_watch(&iflame_header->switch_count);
    iflame_gap_watch_returns(thread, UINT32_MAX);
}

static void choose_source(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    bool by_signal = iflame_signals_work();
    if (iflame_settings.sampler != SAMPLER_TIMER && !sampler->on_trial &&
        iflame_perf_open_ring(sampler, !by_signal))
        use_source(thread, by_signal ? SOURCE_PERF_SIGNAL : SOURCE_RING);
    else
        use_source(thread, SOURCE_TIMER);
    watch_for_waits(thread);
}

void iflame_source_start(struct thread *thread)
{
    /* A ring costs more to open and close than a thread does to start, and a paused thread may never need
     * one. */
    const struct trace_thread *record = thread->record;
    bool follows_brief_threads =
        record->thread_count > 1 && record->cpu_ns / (record->thread_count - 1) < BRIEF_THREAD_NS;
    thread->sampler.on_trial = (follows_brief_threads || thread->suspended) && iflame_signals_work();
    choose_source(thread);
    iflame_signals_reclaim();
    iflame_source_adapt(thread);
}

void iflame_source_end_trial(struct thread *thread)
{
    if (!thread->sampler.on_trial || !thread->sampler.takes_signals || thread->suspended)
        return;
    thread->sampler.on_trial = false;
    if (thread->record->thread_count == 1)
        thread->record->samplers = 0; /* it has been paused until now */
    choose_source(thread);
    start_signals(thread, first_period(iflame_sample_period_ns()));
}

void iflame_source_renew(struct thread *thread)
{
    iflame_perf_stop_signals(&thread->sampler);
    start_signals(thread, 0);
}

void iflame_source_stop(struct sampler *sampler)
{
    iflame_watch(NULL);
    stop_signals(sampler);
    iflame_perf_close_ring(sampler);
}

/* A ring of waits alone costs much less, and is kept where there are hooks to give them a path. */
static void give_way_to_timer(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    if (iflame_settings.without_hooks)
        iflame_perf_abandon_ring(sampler);
    watch_for_waits(thread);
    iflame_perf_stop_signals(sampler);
    iflame_perf_note_refusal(TRACE_PERF_COSTLY);
    use_source(thread, SOURCE_TIMER);
    arm_timer(sampler);
}

void iflame_source_review(struct thread *thread, uint64_t elapsed_ns)
{
    struct sampler *sampler = &thread->sampler;
    bool is_costly = sampler->switches > elapsed_ns / COSTLY_SWITCH_INTERVAL_NS;
    sampler->costly_reviews = is_costly ? sampler->costly_reviews + 1 : 0;
    sampler->switches = 0;
    iflame_source_adapt(thread); /* not every call of sigaltstack is intercepted */
    if (!sampler->takes_signals || sampler->source == SOURCE_TIMER)
        return;
    /* The signal that asks for a new event may have been among the lost ones. */
    if (sampler->source == SOURCE_PERF_SIGNAL && sampler->reclaims_seen != iflame_signals_reclaims())
        iflame_source_renew(thread);
    if (!iflame_kernel_time_can_be_sampled())
        arm_watchdog(sampler);
    if (sampler->costly_reviews == COSTLY_REVIEWS && iflame_settings.sampler == SAMPLER_AUTO)
        give_way_to_timer(thread);
}

int iflame_sigaltstack(const stack_t *stack, stack_t *previous)
{
    struct signal_set mask;
    iflame_block_signals(&mask);
    long error = iflame_signal_stack_change(stack, previous);
    struct thread *thread = iflame_local.thread;
    /* A child of fork or vfork has no timer to adapt. */
    if (!error && stack && iflame_signal_room() && thread->sampler.pid == iflame_pid())
        iflame_source_adapt(thread);
    iflame_restore_signals(&mask);
    return (int)iflame_libc_result(error);
}
