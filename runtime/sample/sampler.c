#include "runtime/sample/sampler.h"

#include "runtime/record/overflow.h"
#include "runtime/record/timing.h"
#include "runtime/record/trees.h"
#include "runtime/sample/kernel_time.h"
#include "runtime/sample/perf.h"
#include "runtime/sample/samples.h"
#include "runtime/sample/sightings.h"
#include "runtime/sample/signal_stack.h"
#include "runtime/sample/sources.h"
#include "runtime/sample/waits.h"
#include "runtime/settings/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/proc.h"
#include "runtime/system/tick.h"
#include "runtime/trace/records.h"
#include "runtime/unwind/unwind.h"

enum {
    HEARTBEAT_NS = WATCHDOG_NS / 2,
    MOST_ECHOES = 3,
    /* Each costs up to four mappings, of which a process may have 65,530. */
    MOST_SAMPLED_THREADS = 4096,
};
_Static_assert(WATCHDOG_NS < TRACE_HEARTBEAT_NS, "the format promises it");

static int sampled_threads;

void iflame_sampler_drain(void)
{
    if (iflame_gate_is_open() && iflame_watched_word_has_changed())
        iflame_thread_if_started();
}

void iflame_sampler_start(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    thread->record->open_wait_ticks = TRACE_UNKNOWN;
    if (!iflame_settings.sample_hz || !thread->tid)
        return;
    if (SHARED_ADD(&sampled_threads, 1) >= MOST_SAMPLED_THREADS) {
        SHARED_ADD(&sampled_threads, -1);
        return;
    }
    sampler->pid = iflame_header->pid;
    sampler->cpu_origin_ns = iflame_cpu_ns(0) - thread->record->cpu_ns;
    iflame_source_start(thread);
}

/* Counts the samples of a thread that could take no signal. */
static void note_silence(struct thread *thread)
{
    struct trace_thread *record = thread->record;
    uint64_t before = record->cpu_ns;
    if (thread->suspended)
        return;
    iflame_waits_note_cpu_time(thread);
    if (thread->sampler.source != SOURCE_RING && !thread->sampler.takes_signals && record->cpu_ns > before)
        record->lost_samples += (record->cpu_ns - before) / iflame_sample_period_ns();
}

void iflame_sampler_count_cpu(struct thread *thread, bool counts)
{
    if (thread->sampler.source != SOURCE_NONE && counts)
        note_silence(thread);
    else if (thread->sampler.source != SOURCE_NONE)
        thread->sampler.cpu_origin_ns = iflame_cpu_ns(0) - thread->record->cpu_ns;
}

/* Leaves it without a source. A signal may still arrive, and needs its room. */
static void clear(struct sampler *sampler)
{
    *sampler = (struct sampler){.room = sampler->room, .long_gap = INT64_MAX};
}

void iflame_sampler_stop(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    if (sampler->source == SOURCE_NONE)
        return;
    note_silence(thread);
    iflame_source_stop(sampler);
    clear(sampler);
    SHARED_ADD(&sampled_threads, -1);
}

void iflame_sampler_finish(struct thread *thread)
{
    if (thread->sampler.source == SOURCE_NONE)
        return;
    note_silence(thread);
    thread->record->open_wait_ticks = iflame_waits_open_ticks(thread);
}

void iflame_sampler_abandon(struct thread *thread)
{
    iflame_watch(NULL);
    clear(&thread->sampler);
}

void iflame_sampler_forget(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    if (thread == iflame_local.thread)
        iflame_watch(NULL);
    if (sampler->pid == iflame_pid())
        return;
    iflame_perf_cover_ring(sampler);
    clear(sampler);
    sampled_threads = 0;
}

void iflame_sampler_start_later(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    sampler->pid = thread->tid = iflame_pid();
    if (iflame_settings.sample_hz && iflame_signal_stack_ready(sampler) && iflame_timer_create(thread))
        iflame_timer_set(sampler, iflame_sample_period_ns(), iflame_sample_period_ns());
}

static void heartbeat(struct thread *thread, uint64_t elapsed_ns)
{
    struct sampler *sampler = &thread->sampler;
    sampler->last_heartbeat = iflame_local.bookkeeping_start;
    iflame_signals_reclaim();
    iflame_thread_refresh_name(thread);
    if (sampler->ring)
        iflame_waits_forgive(sampler); /* the drift between the ring and the clocks */
    iflame_source_review(thread, elapsed_ns);
    if (thread->tree->counting.has_overflow) {
        iflame_lock();
        iflame_overflow_hand_over(thread->tree);
        iflame_unlock();
    }
}

void iflame_sampler_collect(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    if (sampler->source == SOURCE_NONE)
        return;
    if (!sampler->ring && !iflame_settings.without_hooks && !iflame_waits_can_be_found()) {
        iflame_sampler_stop(thread);
        thread->record->samplers = 0; /* or its waits would pass for running time */
        return;
    }
    bool has_news = iflame_watched_word_has_changed();
    uint64_t elapsed_ns = iflame_ns_of(iflame_local.bookkeeping_start - sampler->last_heartbeat);
    bool beats = elapsed_ns >= HEARTBEAT_NS;
    /* Waits are turned into ticks, and the rate is known better as time goes on. */
    if (beats)
        iflame_header->ticks_per_second = iflame_ticks_per_second();
    if (has_news || beats)
        iflame_timing_hurry(iflame_thread_top(thread));
    if (sampler->ring) {
        uint64_t waited_ticks = thread->record->waited_ticks;
        iflame_perf_drain(thread, true);
        iflame_waits_collect_stolen(thread, waited_ticks);
    } else {
        iflame_note_watched_word(*PASS_SYMBOL(thread).watched);
        iflame_waits_collect(thread, has_news);
    }
    if (has_news || beats)
        iflame_sightings_observe(thread, iflame_local.bookkeeping_start);
    if (beats)
        heartbeat(thread, elapsed_ns);
}

void iflame_sampler_skip(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    if (sampler->source != SOURCE_NONE)
        iflame_waits_forgive_page_faults(sampler);
    if (sampler->ring)
        iflame_perf_drain(thread, false);
    else if (sampler->source != SOURCE_NONE &&
             (int64_t)(iflame_ticks() - iflame_local.bookkeeping_start) > sampler->long_gap)
        iflame_waits_forgive(sampler);
}

/* Under strace each system call is a wait, so the one that ends bookkeeping would cause more of it. */
void iflame_sampler_after_bookkeeping(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    if (sampler->source == SOURCE_NONE)
        return;
    bool waited = sampler->ring ? iflame_watched_word_has_changed()
                                : (int64_t)(iflame_ticks() - thread->record->last_ticks) > sampler->long_gap;
    sampler->echoes = waited ? sampler->echoes + 1 : 0;
    if (sampler->echoes < MOST_ECHOES)
        return;
    if (sampler->ring)
        iflame_note_watched_word(*PASS_SYMBOL(thread).watched);
    else
        iflame_waits_look_seldom(thread);
}

void iflame_sampler_take_signal(struct thread *thread, const struct interruption *signal)
{
    struct sampler *sampler = &thread->sampler;
    uint64_t kernel_ns = signal->from_timer && sampler->takes_signals && iflame_kernel_time_can_be_sampled()
                             ? iflame_kernel_time_take(sampler)
                             : 0;
    enum sample_cause cause = signal->ends_system_call ? AFTER_SYSTEM_CALL
                              : kernel_ns              ? AT_PAGE_FAULT
                                                       : AFTER_INSTRUCTION;
    if (kernel_ns && sampler->source != SOURCE_TIMER && !iflame_local.leaving_bookkeeping)
        iflame_sample_context(thread, signal->context, cause, kernel_ns);
    if (!sampler->takes_signals ||
        sampler->source != (signal->from_timer ? SOURCE_TIMER : SOURCE_PERF_SIGNAL))
        return;
    uint64_t since_last_ns = iflame_ns_of(iflame_local.bookkeeping_start - sampler->last_signal);
    sampler->last_signal = iflame_local.bookkeeping_start;
    /* Perf's signals queue up while they are blocked, and then all arrive at one instruction. */
    bool is_stale = !signal->from_timer && since_last_ns < iflame_sample_period_ns() / 8;
    /* The time of bookkeeping is in no path. */
    sampler->last_fell_in_bookkeeping =
        iflame_local.leaving_bookkeeping || (is_stale && sampler->last_fell_in_bookkeeping);
    iflame_local.leaving_bookkeeping = false;
    if (sampler->last_fell_in_bookkeeping)
        return;
    if (is_stale)
        thread->record->lost_samples++;
    else
        iflame_sample_context(thread, signal->context, cause,
                              iflame_source_weigh(sampler, signal, since_last_ns));
}

void iflame_sampling_start(struct trace_header *model, interruption_handler *on_signal,
                           struct signal_set *mask)
{
    if (!iflame_settings.sample_hz)
        return;
    model->sample_hz = iflame_settings.sample_hz;
    model->unwind = iflame_settings.unwind;
    model->wait_precision_ns = iflame_tick_start();
    if (iflame_settings.unwind != TRACE_UNWIND_OFF)
        iflame_unwind_start((enum trace_unwind)iflame_settings.unwind);
    iflame_signals_start(on_signal, mask);
}
