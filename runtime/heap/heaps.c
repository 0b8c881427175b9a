#include "runtime/heap/heaps.h"

#include "runtime/heap/accounts.h"
#include "runtime/heap/blocks.h"
#include "runtime/heap/cells.h"
#include "runtime/heap/series.h"
#include "runtime/heap/update.h"
#include "runtime/state/upcalls.h"
#include "runtime/support/text.h"
#include "runtime/system/clock.h"
#include "runtime/trace/records.h"

struct heap *iflame_process_heap;
_Thread_local bool iflame_heap_updating __attribute__((tls_model(IFLAME_TLS_MODEL)));

static struct heap *declared;
static bool takes_more;

static char *put_string(char *at, const char *string)
{
    size_t size = iflame_length(string) + 1;
    iflame_copy(at, string, size);
    return at + size;
}

/* With the process lock. */
static struct heap *new_heap(const char *name, const struct observation *observation, uint32_t flags)
{
    size_t text_at = sizeof(struct trace_heap) + TRACE_SIZE_CLASSES * sizeof(struct trace_size_class);
    size_t size = text_at + iflame_length(name) + iflame_length(observation->module) +
                  iflame_length(observation->function) + 3;
    enum record_need need = flags & TRACE_HEAP_DECLARED ? NEEDED_FOR_PATHS : NEEDED_FOR_COUNTS;
    struct heap *heap = iflame_allocate(sizeof *heap);
    struct trace_heap *record =
        heap ? iflame_records_reserve(TRACE_RECORD_HEAP, size, need, &heap->ref) : NULL;
    if (!record)
        return NULL;
    record->text_at = (uint32_t)text_at;
    record->flags = flags;
    record->state = observation->state;
    record->obstacle = observation->obstacle;
    record->obstacle_errno = (uint32_t)observation->error;
    record->class_count = TRACE_SIZE_CLASSES;
    record->classes_at = sizeof *record;
    record->class_stride = sizeof(struct trace_size_class);
    put_string(put_string(put_string((char *)record + text_at, name), observation->module),
               observation->function);
    iflame_records_publish();
    heap->trace = iflame_header;
    heap->record = record;
    heap->classes = (struct trace_size_class *)(record + 1);
    heap->lowest = UINTPTR_MAX;
    iflame_series_init(&heap->series);
    return heap;
}

static void give_up(struct heap *heap)
{
    heap->record->state = TRACE_HEAP_UNOBSERVED;
    heap->record->obstacle = TRACE_OBSTACLE_NO_ROOM;
}

void iflame_heaps_start(struct observation observation, uint32_t flags)
{
    declared = NULL;
    if (!iflame_heap_updating)
        iflame_cells_start();
    struct heap *heap = new_heap("malloc", &observation, flags);
    takes_more = heap && iflame_blocks_start() && iflame_accounts_start() && iflame_account_add_shared(heap);
    if (heap && !takes_more)
        give_up(heap);
    iflame_process_heap = takes_more && observation.state != TRACE_HEAP_UNOBSERVED ? heap : NULL;
}

struct heap *iflame_heap_find(const struct user_text *name)
{
    /* Pairs with the release in declare. */
    struct heap *heap = __atomic_load_n(&declared, __ATOMIC_ACQUIRE);
    while (heap && heap->name != name)
        heap = heap->next;
    return heap;
}

/* With the process lock. */
static void declare(const struct user_text *name)
{
    uint32_t flags = TRACE_HEAP_DECLARED | (iflame_header->flags & TRACE_FLAG_FORKED ? TRACE_HEAP_LATE : 0);
    struct heap *heap = new_heap(name->string, &(struct observation){.module = "", .function = ""}, flags);
    takes_more = heap && iflame_account_add_shared(heap);
    if (!takes_more) {
        if (heap)
            give_up(heap);
        return;
    }
    heap->name = name;
    heap->next = declared;
    __atomic_store_n(&declared, heap, __ATOMIC_RELEASE);
}

struct heap *iflame_heap_named(const struct user_text *name)
{
    struct heap *heap = iflame_heap_find(name);
    if (LIKELY(heap) || !takes_more)
        return heap;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_lock();
    if (!iflame_heap_find(name))
        declare(name);
    iflame_unlock();
    iflame_bookkeeping_end(&work);
    return iflame_heap_find(name);
}

void iflame_heap_count(struct block block)
{
    const struct account *account = iflame_account(block.account);
    struct trace_size_class *class = &account->heap->classes[trace_size_class_of(block.size)];
    SHARED_ADD(&account->record->allocations, 1);
    SHARED_ADD(&account->record->bytes, block.size);
    SHARED_ADD(&class->allocations, 1);
    SHARED_ADD(&class->bytes, block.size);
}

static void add_live(uint64_t *live, uint64_t *greatest,
                     int64_t amount) /* NOLINT(readability-non-const-parameter) */
{
    uint64_t now = SHARED_ADD(live, (uint64_t)amount) + (uint64_t)amount;
    if (amount > 0)
        iflame_shared_raise(greatest, now);
}

static void add_to_class(struct heap *heap, uint64_t size, int64_t blocks)
{
    struct trace_size_class *class = &heap->classes[trace_size_class_of(size)];
    add_live(&class->live_blocks, &class->greatest_blocks, blocks);
    add_live(&class->live_bytes, &class->greatest_bytes, blocks * (int64_t)size);
}

static void add_to_account(struct block block, int64_t blocks)
{
    if (!block.account)
        return;
    const struct account *account = iflame_account(block.account);
    add_to_class(account->heap, block.size, blocks);
    SHARED_ADD(&account->record->live_blocks, (uint64_t)blocks);
    SHARED_ADD(&account->record->live_bytes, (uint64_t)blocks * block.size);
}

static void note_since_peak(struct block block, uint64_t peak_number, int64_t blocks)
{
    if (block.account)
        iflame_account_change_since_peak(iflame_account(block.account)->record, peak_number,
                                         blocks * (int64_t)block.size);
}

/* A realloc is one step, so no peak has both of its blocks, or neither. */
static void change_level(struct heap *heap, struct block before, struct block after)
{
    int64_t bytes = (int64_t)(after.size - before.size);
    struct trace_heap *record = heap->record;
    uint64_t level = __atomic_load_n(&heap->level, __ATOMIC_ACQUIRE);
    uint64_t peak_number, peak, next;
    int64_t gap;
    do {
        /* The record lags behind the level by the peaks that other threads are still writing down. */
        peak_number = __atomic_load_n(&record->peak_number, __ATOMIC_RELAXED);
        peak_number += (uint16_t)(level - peak_number);
        peak = __atomic_load_n(&record->greatest_bytes, __ATOMIC_RELAXED);
        gap = (int64_t)(level >> TRACE_TURN_BITS) - bytes;
        next = gap < 0 ? (uint16_t)(level + 1) : (uint64_t)gap << TRACE_TURN_BITS | (uint16_t)level;
    } while (
        !__atomic_compare_exchange_n(&heap->level, &level, next, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));

    uint64_t ticks = iflame_ticks();
    if (gap >= 0) {
        note_since_peak(before, peak_number, -1);
        note_since_peak(after, peak_number, 1);
        iflame_series_note(heap, ticks, peak > (uint64_t)gap ? peak - (uint64_t)gap : 0);
        return;
    }
    peak = SHARED_ADD(&record->greatest_bytes, (uint64_t)-gap) + (uint64_t)-gap;
    iflame_shared_raise(&record->peak_number, peak_number + 1);
    __atomic_store_n(&record->peak_ticks, ticks, __ATOMIC_RELAXED);
    iflame_series_note(heap, ticks, peak);
}

void iflame_heap_replace(struct block before, struct block after)
{
    struct heap *heap = iflame_account(before.account ? before.account : after.account)->heap;
    add_to_account(before, -1);
    add_to_account(after, 1);
    add_live(&heap->record->live_blocks, &heap->record->greatest_blocks,
             (after.account != 0) - (before.account != 0));
    change_level(heap, before, after);
}
