#include "post/read/recorded/heap/growth.h"

#include "post/model/heap.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"

#include <stdlib.h>

/* What the accounts of one path hold less than at the snapshot: at the end, and at the peak. */
struct loss {
    uint64_t live_bytes, peak_bytes;
};

struct ledger {
    struct map paths; /* to an index in `items` */
    struct loss *items;
    size_t count, capacity;
    struct booking {
        struct account_entry *account;
        uint32_t path;
    } * bookings;
    size_t booking_count, booking_capacity;
};

/* Takes as much as it can from both. */
static void cancel(uint64_t *one, uint64_t *other)
{
    uint64_t common = least_number(*one, *other);
    *one -= common;
    *other -= common;
}

/* For each node, a number that is the same for its path in any thread and under any labels. The caller frees
 * the array. */
static uint64_t *hash_paths(const struct trace_file *trace, const struct thread_entry *thread)
{
    uint64_t *hashes = allocate(thread->node_count, sizeof(*hashes));
    for (uint32_t i = 1; i < thread->node_count; i++) {
        uint32_t parent = thread->nodes[i].parent;
        trace_ref function = unpack_slot(thread->nodes[i].slot).node.function;
        if (parent != MAP_ABSENT && !trace_file_entry(trace, function, TRACE_RECORD_LABELS))
            hashes[i] = hash_pair(function, hashes[parent]);
    }
    return hashes;
}

/* `earlier` is the account in the snapshot, or NULL. */
static void book(struct ledger *ledger, struct account_entry *account, const struct account_entry *earlier,
                 uint64_t path_hash)
{
    struct trace_account *record = &account->record;
    uint64_t key = hash_text(account->type, hash_pair(account->heap->entry.ref, path_hash));
    uint32_t path = map_intern(&ledger->paths, key, (uint32_t)ledger->count);
    if (path == ledger->count)
        APPEND(ledger, (struct loss){0});
    APPEND_TO(ledger->bookings, ledger->booking_count, ledger->booking_capacity,
              (struct booking){account, path});
    if (!earlier)
        return;
    record->allocations = saturating_subtract(record->allocations, earlier->record.allocations);
    record->bytes = saturating_subtract(record->bytes, earlier->record.bytes);
    struct loss loss = {earlier->record.live_bytes, earlier->record.live_bytes};
    cancel(&record->live_bytes, &loss.live_bytes);
    cancel(&account->peak_bytes, &loss.peak_bytes);
    saturating_add_to(&ledger->items[path].live_bytes, loss.live_bytes);
    saturating_add_to(&ledger->items[path].peak_bytes, loss.peak_bytes);
    if (account->heap->record.greatest_bytes == HEAP_UNKNOWN)
        account->peak_bytes = 0;
}

/* Both lists run from the highest reference down. `thread` is NULL for the accounts of no thread. */
static void book_all(struct ledger *ledger, const struct trace_file *trace, const struct thread_entry *thread,
                     const struct account_entry *earlier)
{
    struct account_entry *account = thread ? thread->accounts : trace->accounts;
    SCOPED_FREE uint64_t *hashes = thread && account ? hash_paths(trace, thread) : NULL;
    for (; account; account = account->next) {
        while (earlier && earlier->ref > account->ref)
            earlier = earlier->next;
        uint32_t node = thread ? find_node(thread, account->record.node) : MAP_ABSENT;
        book(ledger, account, earlier && earlier->ref == account->ref ? earlier : NULL,
             node == MAP_ABSENT ? 0 : hashes[node]);
    }
}

void subtract_accounts(struct trace_file *trace, const struct trace_file *snapshot)
{
    struct ledger ledger = {0};
    book_all(&ledger, trace, NULL, snapshot->accounts);
    const struct thread_entry *earlier = snapshot->threads.first;
    FOR_EACH_ENTRY (thread_entry, thread, trace->threads) {
        book_all(&ledger, trace, thread, earlier ? earlier->accounts : NULL);
        earlier = earlier ? earlier->entry.next : NULL;
    }
    for (size_t i = 0; i < ledger.booking_count; i++) {
        const struct booking *booking = &ledger.bookings[i];
        cancel(&booking->account->record.live_bytes, &ledger.items[booking->path].live_bytes);
        cancel(&booking->account->peak_bytes, &ledger.items[booking->path].peak_bytes);
    }
    map_deinit(&ledger.paths);
    free(ledger.items);
    free(ledger.bookings);
}
