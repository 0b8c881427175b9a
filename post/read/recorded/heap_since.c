/* Subtracts a snapshot's heaps. Records never move, so each has its earlier self at the same offset. */
#include "post/read/recorded/heap/heap.h"

static void subtract(uint64_t *value, uint64_t earlier)
{
    *value = saturating_subtract(*value, earlier);
}

/* One that has not risen may have been reached at any earlier time. */
static void keep_if_risen(uint64_t *greatest, uint64_t earlier)
{
    if (earlier && *greatest <= earlier)
        *greatest = HEAP_UNKNOWN;
}

static void subtract_heap(struct heap_entry *heap, const struct heap_entry *earlier)
{
    struct trace_heap *record = &heap->record;
    keep_if_risen(&record->greatest_blocks, earlier->record.greatest_blocks);
    keep_if_risen(&record->greatest_bytes, earlier->record.greatest_bytes);
    subtract(&record->untracked_blocks, earlier->record.untracked_blocks);
    subtract(&record->untracked_bytes, earlier->record.untracked_bytes);
    subtract(&record->paused_allocations, earlier->record.paused_allocations);
    subtract(&record->unknown_frees, earlier->record.unknown_frees);
    subtract(&record->missed_frees, earlier->record.missed_frees);
    for (size_t i = 0; i < TRACE_SIZE_CLASSES; i++) {
        subtract(&heap->classes[i].allocations, earlier->classes[i].allocations);
        subtract(&heap->classes[i].bytes, earlier->classes[i].bytes);
        keep_if_risen(&heap->classes[i].greatest_blocks, earlier->classes[i].greatest_blocks);
        keep_if_risen(&heap->classes[i].greatest_bytes, earlier->classes[i].greatest_bytes);
    }
}

/* Both lists run from the highest offset down. */
static void subtract_accounts(struct account_entry *account, const struct account_entry *earlier)
{
    for (; account; account = account->next) {
        while (earlier && earlier->offset > account->offset)
            earlier = earlier->next;
        if (!earlier || earlier->offset != account->offset)
            continue;
        subtract(&account->record.allocations, earlier->record.allocations);
        subtract(&account->record.bytes, earlier->record.bytes);
        subtract(&account->record.live_bytes, earlier->record.live_bytes);
        subtract(&account->peak_bytes, earlier->record.live_bytes);
        if (account->heap->record.greatest_bytes == HEAP_UNKNOWN)
            account->peak_bytes = 0;
    }
}

void subtract_heaps(struct trace_file *trace, const struct trace_file *snapshot)
{
    struct heap_entry *heap = trace->heaps.first;
    for (const struct heap_entry *old = snapshot->heaps.first; heap && old;
         heap = heap->entry.next, old = old->entry.next)
        subtract_heap(heap, old);
    struct thread_entry *thread = trace->threads.first;
    for (const struct thread_entry *old = snapshot->threads.first; thread && old;
         thread = thread->entry.next, old = old->entry.next)
        subtract_accounts(thread->accounts, old->accounts);
    subtract_accounts(trace->accounts, snapshot->accounts);
}
