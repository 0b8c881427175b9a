#include "runtime/locks/blame.h"

#include "runtime/record/timing.h"
#include "runtime/timeline/events.h"
#include "runtime/trace/records.h"

/* A debt is one word, so that one atomic operation changes it. Its low bits count the waiters. The others add
 * up when waits ended, minus when they began, in units of 16 ns. That wraps around, and gives the true amount
 * once the present time is added for each waiter. It has room for 26 days. */
enum { WAITER_BITS = 16, UNIT_BITS = 4, TIME_SHIFT = WAITER_BITS - UNIT_BITS };

enum { MOST_READINGS = 8, REMEMBERED_PAYMENTS = 4, LONGEST_BEAT_NS = 16000 };

/* It is not on the stack, since a signal handler may jump out of a wait or end the thread there. */
struct wait {
    struct contended_lock *lock; /* NULL unless the thread is waiting */
    const struct lock_entry *account;
    uint64_t start_ns;
    uint32_t releases, generation;
};

/* A lock that the thread has begun to read after readers were first charged for it. */
struct reading {
    const struct contended_lock *lock;
    uint64_t share_before_ns, start_ns;
};

struct payment {
    const struct contended_lock *lock;
    uint64_t beat_end; /* in ticks */
};

static _Thread_local struct {
    struct payment payments[REMEMBERED_PAYMENTS];
    struct wait wait;
    struct reading readings[MOST_READINGS];
    uint32_t reading_count;
} own __attribute__((tls_model(IFLAME_TLS_MODEL)));

static uint64_t read_clock(void)
{
    iflame_local.reading_clock = true;
    uint64_t ns = iflame_clock_ns(CLOCK_MONOTONIC);
    iflame_local.reading_clock = false;
    return trace_lock_clock(iflame_header, ns) >> UNIT_BITS << UNIT_BITS;
}

/* Whether the thread has already paid for the lock in this beat. If not, it is about to, and learns how long
 * the beat has run. */
static bool has_paid_lately(const struct contended_lock *lock, uint64_t *into_beat_ns)
{
    struct payment *last = &own.payments[(uintptr_t)lock / sizeof *lock % REMEMBERED_PAYMENTS];
    uint64_t ticks = iflame_hook_ticks();
    if (last->lock == lock && ticks <= last->beat_end)
        return true;
    uint64_t last_tick = UINT64_MAX >> 1 >> __builtin_clzll(iflame_ticks_of(LONGEST_BEAT_NS) | 1);
    *last = (struct payment){lock, ticks | last_tick};
    *into_beat_ns = iflame_ns_of(ticks & last_tick) >> UNIT_BITS << UNIT_BITS;
    return false;
}

static uint64_t debt_of(const struct contended_lock *lock)
{
    return __atomic_load_n(&lock->debt, __ATOMIC_RELAXED);
}

/* Returns the debt and clears it, but for what it has grown by in the last `recent_ns`. */
static uint64_t collect_debt(struct contended_lock *lock, uint64_t recent_ns, uint64_t *now_ns)
{
    uint64_t debt = debt_of(lock), left;
    do {
        *now_ns = read_clock();
        left = (uint16_t)debt * (1 - ((*now_ns - recent_ns) << TIME_SHIFT));
        if (recent_ns && (int64_t)(debt - left) <= 0)
            return 0;
    } while (
        !__atomic_compare_exchange_n(&lock->debt, &debt, left, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return (int64_t)(debt - left) > 0 ? (debt - left) >> TIME_SHIFT : 0;
}

static const struct lock_entry *charge(const struct contended_lock *lock, uint64_t path, uint64_t ns)
{
    const struct lock_entry *account = ns ? iflame_lock_account(lock->entry, path) : lock->entry;
    if (ns)
        SHARED_ADD(&account->tally->caused_ns, ns);
    return account;
}

static void name_holder(const struct contended_lock *lock, uint32_t tid)
{
    if (!(lock->entry->lock->flags & TRACE_LOCK_MERGED))
        lock->entry->lock->holder_tid = tid;
}

/* For a wait or a hold that has just ended. */
static void add_to_timeline(enum trace_event_kind kind, const struct lock_entry *account, uint64_t ns)
{
    if (ns < TRACE_SHORTEST_LOCK_EVENT_NS || account->lock || !iflame_local.thread ||
        iflame_local.thread->tree->ring.is_off)
        return;
    uint64_t end = iflame_ticks();
    struct lock_work work;
    struct thread *thread = iflame_lock_work_begin(&work);
    if (thread)
        iflame_timeline_lock(thread, kind, account->ref, end - iflame_ticks_of(ns), end);
    iflame_lock_work_end(&work);
}

void iflame_blame_begin_wait(struct contended_lock *lock, uint32_t holder_tid)
{
    iflame_blame_end_wait(true);
    uint64_t path = iflame_lock_place().path;
    const struct thread *thread = iflame_thread_recording();
    if (!thread || trace_switch_is_off(thread->record->pause_switch))
        return;
    struct wait wait = {NULL, iflame_lock_account(lock->entry, path), 0, lock->releases,
                        iflame_trace_generation};
    wait.start_ns = read_clock();
    own.wait = wait;
    if (holder_tid)
        name_holder(lock, holder_tid);
    if (!SHARED_ADD(&lock->debt, 1 - (wait.start_ns << TIME_SHIFT)))
        lock->waited_for_since_ns = wait.start_ns;
    SIGNAL_FENCE();
    own.wait.lock = lock;
    if (!wait.account->tally->waiting_since_ns)
        wait.account->tally->waiting_since_ns = wait.start_ns;
}

void iflame_blame_end_wait(bool found_taken)
{
    struct wait wait = own.wait;
    if (!wait.lock)
        return;
    own.wait.lock = NULL;
    SIGNAL_FENCE();
    if (wait.generation != iflame_trace_generation || !iflame_gate_is_open())
        return;
    uint64_t end_ns = found_taken || wait.lock->releases != wait.releases ? read_clock() : 0;
    uint64_t ns = end_ns - iflame_smaller(end_ns, wait.start_ns);
    SHARED_ADD(&wait.lock->debt, ((wait.start_ns + ns) << TIME_SHIFT) - 1);
    if (wait.account->tally->waiting_since_ns == wait.start_ns)
        wait.account->tally->waiting_since_ns = 0;
    if (ns == 0)
        return;
    /* It may have begun while recording was paused. */
    if (wait.account->lock)
        wait.account = iflame_lock_account(wait.account, iflame_lock_place().path);
    SHARED_ADD(&wait.account->tally->waits, 1);
    SHARED_ADD(&wait.account->tally->waited_ns, ns);
    iflame_shared_raise(&wait.account->tally->longest_ns, ns);
    add_to_timeline(TRACE_EVENT_LOCK_WAIT, wait.account, ns);
}

/* Without a writer that waits, any waiters are readers who are waking up. */
static bool are_readers_in_the_way(const struct contended_lock *lock, struct holding holding)
{
    return holding.has_writer_due || (uint16_t)debt_of(lock) == 0;
}

static void share_among_readers(struct contended_lock *lock, uint64_t ns, uint32_t readers)
{
    SHARED_ADD(&lock->reader_debt_ns, ns);
    SHARED_ADD(&lock->reader_share_ns, ns / readers);
}

/* Takes up to `most_ns` from what the readers owe. */
static uint64_t collect_reader_debt(struct contended_lock *lock, uint64_t most_ns)
{
    uint64_t debt = __atomic_load_n(&lock->reader_debt_ns, __ATOMIC_RELAXED);
    while (debt &&
           !__atomic_compare_exchange_n(&lock->reader_debt_ns, &debt, debt - iflame_smaller(debt, most_ns),
                                        false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return iflame_smaller(debt, most_ns);
}

void iflame_blame_taken(struct contended_lock *lock, struct holding holding, bool has_waited)
{
    uint64_t now_ns = 0, into_beat_ns = 0;
    if (debt_of(lock) && !holding.readers && !has_waited && !lock->reader_debt_ns &&
        has_paid_lately(lock, &into_beat_ns)) {
        name_holder(lock, iflame_local.thread ? iflame_local.thread->tid : 0);
    } else if (debt_of(lock)) {
        bool joins_readers = holding.readers > 1 && !has_waited && are_readers_in_the_way(lock, holding);
        uint64_t ns = collect_debt(lock, into_beat_ns, &now_ns);
        if (joins_readers)
            share_among_readers(lock, ns, holding.readers - 1);
        else
            charge(lock, lock->has_unseen_holders ? 0 : lock->last_holder,
                   ns + (holding.readers ? 0 : collect_reader_debt(lock, UINT64_MAX)));
        lock->taken_ns = now_ns;
        name_holder(lock, iflame_local.thread && !holding.readers ? iflame_local.thread->tid : 0);
    }
    if (holding.readers && (now_ns || lock->reader_share_ns)) {
        uint32_t count = own.reading_count % MOST_READINGS;
        own.readings[count] = (struct reading){lock, lock->reader_share_ns, now_ns};
        own.reading_count = count + 1;
    }
}

static struct reading end_reading(const struct contended_lock *lock)
{
    for (uint32_t i = own.reading_count; i-- > 0;) {
        const struct reading reading = own.readings[i];
        if (reading.lock == lock) {
            own.readings[i] = own.readings[--own.reading_count];
            return reading;
        }
    }
    return (struct reading){0};
}

void iflame_blame_release(struct contended_lock *lock, struct holding holding)
{
    const struct reading reading = holding.readers ? end_reading(lock) : (struct reading){0};
    bool is_in_the_way = !holding.readers || are_readers_in_the_way(lock, holding);
    if (!is_in_the_way && !lock->reader_debt_ns)
        return;
    /* Even with no waiter in sight, since one may come before the lock is free. */
    uint64_t path = iflame_lock_place().path;
    if (is_in_the_way && lock->last_holder != path)
        __atomic_store_n(&lock->last_holder, path, __ATOMIC_RELAXED);
    if (!debt_of(lock) && !lock->reader_debt_ns)
        return;
    lock->releases += is_in_the_way;
    name_holder(lock, 0);
    uint64_t now_ns = 0, into_beat_ns = 0;
    if (!holding.readers && has_paid_lately(lock, &into_beat_ns))
        return;

    uint64_t ns = is_in_the_way ? collect_debt(lock, into_beat_ns, &now_ns) : 0;
    if (holding.readers) {
        share_among_readers(lock, ns, holding.readers);
        ns = collect_reader_debt(lock, holding.readers > 1 ? lock->reader_share_ns - reading.share_before_ns
                                                           : UINT64_MAX);
    }
    uint64_t start_ns = holding.readers ? reading.start_ns : lock->taken_ns;
    start_ns = start_ns > lock->waited_for_since_ns ? start_ns : lock->waited_for_since_ns;
    /* A holder that gets it back within pthread_cond_wait is not seen to take it. */
    lock->taken_ns = now_ns;
    add_to_timeline(TRACE_EVENT_LOCK_HOLD, charge(lock, path, ns), now_ns - iflame_smaller(now_ns, start_ns));
}
