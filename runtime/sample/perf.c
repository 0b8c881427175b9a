#include "runtime/sample/perf.h"

#include "runtime/record/gaps.h"
#include "runtime/sample/samples.h"
#include "runtime/sample/sightings.h"
#include "runtime/sample/signals.h"
#include "runtime/sample/waits.h"
#include "runtime/settings/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/footprint.h"
#include "runtime/timeline/events.h"
#include "runtime/trace/records.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>

enum {
    /* Rings count against the locked-memory limit. This holds a thousand waits. */
    RING_BYTES = 32 << 10,
    /* With less room than this, the kernel may have dropped a record. */
    FULL_MARGIN = 64,
    CROWDED_DIVISOR = 8,
    /* If a blocked signal's queue overflows, the kernel sends SIGIO, which would end the process.
     * So an event sends no more than this many, and its last one has it replaced. */
    SIGNALS_PER_EVENT = 1024,
    LEAST_SIGNAL_QUEUE = 4 * SIGNALS_PER_EVENT,
};

static size_t page_size(void)
{
    return getauxval(AT_PAGESZ);
}

static size_t data_size(void)
{
    return page_size() > RING_BYTES ? page_size() : RING_BYTES;
}

void iflame_perf_note_refusal(uint32_t reason)
{
    if (!iflame_header->perf_refusal)
        iflame_header->perf_refusal = reason;
}

static bool refuse(uint32_t reason)
{
    iflame_perf_note_refusal(reason);
    return false;
}

static struct perf_event_attr describe_event(bool counts_time)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = counts_time ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_DUMMY,
        .sample_period = counts_time ? iflame_sample_period_ns() : 0,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
}

/* Returns a descriptor, or -1 with the refusal noted. */
static int open_event(const struct perf_event_attr *event)
{
    /* A filter, such as systemd's, may answer with a fatal signal, and there is no way to ask it. */
    if (iflame_settings.sampler == SAMPLER_AUTO && SYSCALL(prctl, PR_GET_SECCOMP) > 0) {
        refuse(TRACE_PERF_FILTERED);
        return -1;
    }
    int descriptor = (int)SYSCALL(perf_event_open, event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        refuse((uint32_t)-descriptor);
    return descriptor < 0 ? -1 : descriptor;
}

static struct perf_event_mmap_page *map_event(int descriptor, size_t data_bytes)
{
    void *memory = iflame_map(page_size() + data_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory)
        iflame_footprint_add_perf((long)(page_size() + data_bytes));
    else
        refuse(ENOMEM);
    return memory;
}

static void unmap_event(void *memory, size_t data_bytes)
{
    SYSCALL(munmap, memory, page_size() + data_bytes);
    iflame_footprint_add_perf(-(long)(page_size() + data_bytes));
}

static int open_ring_event(bool with_samples)
{
    struct perf_event_attr event = describe_event(with_samples);
    event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME;
    event.context_switch = event.sample_id_all = event.use_clockid = 1;
    event.clockid = CLOCK_MONOTONIC;
    return open_event(&event);
}

/* The address stays in use, as a hook that has been interrupted may be about to read there. */
void iflame_perf_abandon_ring(struct sampler *sampler)
{
    SYSCALL(mmap, sampler->ring, page_size() + data_size(), PROT_READ | PROT_WRITE,
            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    sampler->ring = NULL;
}

bool iflame_perf_open_ring(struct sampler *sampler, bool with_samples)
{
    if (!iflame_footprint_allows(MEMORY_FOR_PERF, page_size() + data_size()))
        return refuse(ENOMEM);
    int descriptor = open_ring_event(with_samples);
    if (descriptor < 0)
        return false;
    sampler->ring = map_event(descriptor, data_size());
    iflame_close(descriptor);
    if (sampler->ring)
        sampler->ring->data_tail = sampler->ring->data_head;
    return sampler->ring != NULL;
}

void iflame_perf_close_ring(struct sampler *sampler)
{
    if (sampler->ring)
        unmap_event(sampler->ring, data_size());
    sampler->ring = NULL;
}

const volatile uint64_t *iflame_perf_head(const struct sampler *sampler)
{
    return (const volatile uint64_t *)&sampler->ring->data_head;
}

void iflame_perf_cover_ring(const struct sampler *sampler)
{
    /* The address is only a hint: if it is taken, then something is there already. */
    if (sampler->ring && ARCH_HAS_FRAME_CHAIN)
        SYSCALL(mmap, sampler->ring, page_size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* The sums of one drain: a thread may have waited many times since its last hook. */
struct drain {
    struct thread *thread;
    bool keep;
    uint64_t left_at; /* when the thread was last switched out, or 0 */
    bool was_preempted;
    struct waits waits;
    uint64_t now_ns, now_ticks; /* one instant, by the ring's clock and the trace's */
    uint64_t first_time;        /* of its records, or 0 */
};

/* No later than the bookkeeping that is draining the ring. */
static uint64_t ticks_at(const struct drain *drain, uint64_t time)
{
    uint64_t ticks = drain->now_ticks - iflame_ticks_of(drain->now_ns > time ? drain->now_ns - time : 0);
    return ticks < iflame_local.bookkeeping_start ? ticks : iflame_local.bookkeeping_start;
}

/* The clocks' rates are not known exactly, and a wait must not seem to start before the call that made it. */
static void show_wait(const struct drain *drain, enum trace_event_kind kind, uint64_t from, uint64_t until)
{
    uint64_t start = ticks_at(drain, from), end = ticks_at(drain, until);
    uint64_t last = drain->thread->record->last_ticks;
    if (drain->keep)
        iflame_timeline_waited(drain->thread, iflame_thread_top(drain->thread), kind,
                               start < last && last < start + (end - start) / 2 ? last : start, end);
}

static void read_switch(struct drain *drain, uint16_t flags, uint64_t time)
{
    if (flags & PERF_RECORD_MISC_SWITCH_OUT) {
        drain->left_at = time;
        drain->thread->sampler.switches++;
        drain->was_preempted = flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
    } else if (drain->left_at && time > drain->left_at) {
        *(drain->was_preempted ? &drain->waits.preempted_ns : &drain->waits.blocked_ns) +=
            time - drain->left_at;
        show_wait(drain, drain->was_preempted ? TRACE_EVENT_PREEMPTED : TRACE_EVENT_BLOCKED, drain->left_at,
                  time);
        drain->left_at = 0;
    }
}

static void read_record(struct drain *drain, struct perf_event_header header, uint64_t field,
                        uint64_t position)
{
    struct thread *thread = drain->thread;
    if (header.type == PERF_RECORD_SWITCH)
        read_switch(drain, header.misc, field);
    else if (header.type == PERF_RECORD_SAMPLE && drain->keep && position < thread->sampler.own_until)
        iflame_sample_profiler(thread, iflame_sample_period_ns());
    else if (header.type == PERF_RECORD_SAMPLE && drain->keep)
        iflame_sample_address(thread, (uintptr_t)field, iflame_sample_period_ns());
}

/* What did not fit is made up for from the thread's clocks. Its samples can only be counted. */
static void make_up_for_overflow(struct drain *drain, uint64_t last_time)
{
    struct sampler *sampler = &drain->thread->sampler;
    uint64_t missed_ns = iflame_clock_ns(CLOCK_MONOTONIC) - last_time;
    uint64_t waited_ns = iflame_gap_unaccounted(sampler, iflame_cpu_ns(0));
    waited_ns = waited_ns < missed_ns ? waited_ns : missed_ns;
    sampler->accounted_ns += waited_ns;
    bool only_preempted = drain->waits.preempted_ns && !drain->waits.blocked_ns;
    *(only_preempted ? &drain->waits.preempted_ns : &drain->waits.blocked_ns) += waited_ns;
    show_wait(drain, only_preempted ? TRACE_EVENT_ABOUT_PREEMPTED : TRACE_EVENT_ABOUT_BLOCKED,
              last_time + missed_ns - waited_ns, last_time + missed_ns);
    if (sampler->source == SOURCE_RING)
        drain->thread->record->lost_samples += (missed_ns - waited_ns) / iflame_sample_period_ns();
}

void iflame_perf_drain(struct thread *thread, bool keep)
{
    struct perf_event_mmap_page *ring = thread->sampler.ring;
    uint64_t head = *iflame_perf_head(&thread->sampler);
    uint64_t tail = ring->data_tail;
    iflame_note_watched_word(head);
    if (head == tail)
        return;
    /* The kernel writes the ring on this very processor, so only the compiler could reorder it. */
    SIGNAL_FENCE();
    const char *data = (const char *)ring + page_size();
    uint64_t mask = data_size() - 1;
    struct drain drain = {.thread = thread, .keep = keep};
    if (keep)
        iflame_clock_read_both(&drain.now_ticks, &drain.now_ns);
    /* Records are multiples of 8 bytes, so no word of one wraps round. Each ends with its time. */
    for (uint64_t at = tail; at < head;) {
        struct perf_event_header header =
            *(const struct perf_event_header *)(const void *)(data + (at & mask));
        read_record(&drain, header, *(const uint64_t *)(const void *)(data + ((at + sizeof header) & mask)),
                    at);
        at = header.size ? at + header.size : head;
        if (!drain.first_time)
            drain.first_time = *(const uint64_t *)(const void *)(data + ((at - sizeof at) & mask));
    }
    thread->sampler.accounted_ns += drain.waits.blocked_ns + drain.waits.preempted_ns;
    thread->sampler.ring_was_crowded |= head - tail > mask / CROWDED_DIVISOR;
    if (head - tail > mask - FULL_MARGIN)
        make_up_for_overflow(&drain, *(const uint64_t *)(const void *)(data + ((head - sizeof head) & mask)));
    SIGNAL_FENCE();
    ring->data_tail = head;
    if (!keep)
        return;
    iflame_waits_store(thread, iflame_thread_top(thread), drain.waits);
    uint64_t first = ticks_at(&drain, drain.first_time);
    iflame_sightings_observe(thread, first > thread->record->last_ticks ? first : thread->record->last_ticks);
}

static bool signal_queue_has_room(void)
{
    return iflame_limit(RLIMIT_SIGPENDING) >= LEAST_SIGNAL_QUEUE;
}

/* It has no ring: since Linux 6.10 a ring that fills sends the signal too, and might do so in a sleep. */
bool iflame_perf_start_signals(struct thread *thread, uint64_t first_ns)
{
    if (!signal_queue_has_room())
        return refuse(EAGAIN);
    struct perf_event_attr event = describe_event(true);
    event.disabled = 1;
    event.sample_period = first_ns ? first_ns : event.sample_period;
    int descriptor = -EINVAL;
#ifdef PERF_ATTR_SIZE_VER7
    /* A child may hold on to the event, which must not then signal the next program. */
    static bool kernel_is_old;
    event.remove_on_exec = !kernel_is_old;
    descriptor = open_event(&event);
    if (descriptor < 0 && iflame_header->perf_refusal == EINVAL) {
        kernel_is_old = true;
        iflame_header->perf_refusal = event.remove_on_exec = 0;
    }
#endif
    if (descriptor < 0 && (descriptor = open_event(&event)) < 0)
        return false;
    const struct f_owner_ex owner = {F_OWNER_TID, (pid_t)thread->tid};
    thread->sampler.signal_event = map_event(descriptor, 0);
    bool started = thread->sampler.signal_event && !SYSCALL(fcntl64, descriptor, F_SETOWN_EX, &owner) &&
                   !SYSCALL(fcntl64, descriptor, F_SETSIG, SAMPLE_SIGNAL) &&
                   !SYSCALL(fcntl64, descriptor, F_SETFL, O_ASYNC) &&
                   !SYSCALL(ioctl, descriptor, PERF_EVENT_IOC_REFRESH, first_ns ? 1 : SIGNALS_PER_EVENT);
    iflame_close(descriptor);
    if (!started)
        iflame_perf_stop_signals(&thread->sampler);
    return started;
}

void iflame_perf_stop_signals(struct sampler *sampler)
{
    if (sampler->signal_event)
        unmap_event(sampler->signal_event, 0);
    sampler->signal_event = NULL;
}
