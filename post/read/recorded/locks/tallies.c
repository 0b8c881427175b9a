#include "post/read/recorded/locks/tallies.h"

#include "post/model/lock.h"
#include "post/read/recorded/file/clock.h"

enum { MOST_FORGIVEN_ACCOUNTS = 64 };

static void close_waits(const struct trace_file *trace, struct lock_entry *lock)
{
    uint64_t end_ns = trace_lock_clock(&trace->header, trace_end_ns(trace));
    for (struct lock_account_entry *account = lock->accounts; account; account = account->next_of_lock) {
        struct trace_lock_tally *tally = &account->record.tally;
        if (!tally->waiting_since_ns)
            continue;
        account->is_waiting = true;
        account->open_ns = least_number(saturating_subtract(end_ns, tally->waiting_since_ns),
                                        ns_from_start(trace, trace->end_ticks));
        saturating_add_to(&tally->waited_ns, account->open_ns);
        tally->longest_ns = greatest_number(tally->longest_ns, account->open_ns);
        tally->waiting_since_ns = 0;
    }
}

static bool is_of_thread(const struct lock_account_entry *account, uint32_t tid)
{
    return account->thread && account->thread->record.tid == tid;
}

/* Takes time from the holders that have caused the most, and first from those of one thread. */
static void forgive(struct lock_entry *lock, uint64_t ns, uint32_t tid)
{
    for (int i = 0; ns && i < MOST_FORGIVEN_ACCOUNTS; i++) {
        struct lock_account_entry *best = NULL;
        for (struct lock_account_entry *at = lock->accounts; at; at = at->next_of_lock) {
            int order = best ? is_of_thread(at, tid) - is_of_thread(best, tid) : 1;
            if (at->record.tally.caused_ns &&
                (order ? order > 0 : at->record.tally.caused_ns > best->record.tally.caused_ns))
                best = at;
        }
        if (!best)
            return;
        uint64_t taken = least_number(ns, best->record.tally.caused_ns);
        best->record.tally.caused_ns -= taken;
        ns -= taken;
    }
}

uint64_t close_tallies(const struct trace_file *trace, struct lock_entry *lock)
{
    close_waits(trace, lock);
    uint64_t waited_ns = 0, caused_ns = 0;
    for (const struct lock_account_entry *account = lock->accounts; account;
         account = account->next_of_lock) {
        saturating_add_to(&waited_ns, account->record.tally.waited_ns);
        saturating_add_to(&caused_ns, account->record.tally.caused_ns);
    }
    /* A holder may have been charged just as a wait ended, or after a live trace's waiters were read. */
    forgive(lock, saturating_subtract(caused_ns, waited_ns), 0);
    return saturating_subtract(waited_ns, caused_ns);
}

static void subtract_tally(struct lock_account_entry *account, const struct trace_lock_tally *earlier)
{
    struct trace_lock_tally *tally = &account->record.tally;
    tally->waits = saturating_subtract(tally->waits, earlier->waits);
    tally->waited_ns = saturating_subtract(tally->waited_ns, earlier->waited_ns);
    tally->caused_ns = saturating_subtract(tally->caused_ns, earlier->caused_ns);
    account->open_ns = least_number(account->open_ns, tally->waited_ns);
    if (tally->waits + account->is_waiting <= 1)
        tally->longest_ns = tally->waited_ns;
    else
        tally->longest_ns = tally->longest_ns > earlier->longest_ns
                                ? least_number(tally->longest_ns, tally->waited_ns)
                                : LONGEST_WAIT_UNKNOWN;
}

/* Both lists of accounts run from the highest reference down. A hold that spans the snapshot is charged whole
 * when it ends, so its earlier part is taken off again. */
void subtract_locks(const struct trace_file *trace, const struct trace_file *snapshot)
{
    struct lock_entry *lock = trace->locks.first;
    for (struct lock_entry *old = snapshot->locks.first; lock && old;
         lock = lock->entry.next, old = old->entry.next) {
        uint64_t uncharged_ns = close_tallies(snapshot, old);
        close_waits(trace, lock);
        const struct lock_account_entry *earlier = old->accounts;
        for (struct lock_account_entry *account = lock->accounts; account; account = account->next_of_lock) {
            while (earlier && earlier->entry.ref > account->entry.ref)
                earlier = earlier->next_of_lock;
            if (earlier && earlier->entry.ref == account->entry.ref)
                subtract_tally(account, &earlier->record.tally);
        }
        forgive(lock, uncharged_ns, old->record.holder_tid);
    }
}
