#include "runtime/heap/declared.h"

#include "runtime/heap/blocks.h"
#include "runtime/heap/heaps.h"
#include "runtime/heap/ledger.h"
#include "runtime/heap/update.h"
#include "runtime/settings/settings.h"
#include "runtime/state/thread.h"

static struct heap *existing_heap(const char *name)
{
    if (!iflame_settings.records_allocations || !iflame_heap_update_begin())
        return NULL;
    return iflame_heap_find(iflame_text_intern(TEXT_HEAP, name));
}

/* The bounds keep a reset of all addresses from looking through the whole table. */
static void widen_bounds(struct heap *heap, uintptr_t address)
{
    uintptr_t lowest = __atomic_load_n(&heap->lowest, __ATOMIC_RELAXED);
    while (address < lowest && !__atomic_compare_exchange_n(&heap->lowest, &lowest, address, true,
                                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    uintptr_t highest = __atomic_load_n(&heap->highest, __ATOMIC_RELAXED);
    while (address > highest && !__atomic_compare_exchange_n(&heap->highest, &highest, address, true,
                                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

void iflame_declared_allocate(const char *name, const void *from, const void *to, size_t size,
                              const char *type)
{
    HEAP_UPDATE_SCOPE;
    struct thread *thread;
    if (from && !to && !size)
        iflame_declared_free(name, from);
    if (!iflame_settings.records_allocations || !to || !iflame_ledger_ready(&thread))
        return;
    struct heap *heap = iflame_heap_named(iflame_text_intern(TEXT_HEAP, name));
    if (!heap) {
        iflame_misuse(TRACE_MISUSE_HEAP_IGNORED);
        return;
    }
    widen_bounds(heap, (uintptr_t)to);
    iflame_ledger_allocate(thread, heap, iflame_ledger_take(heap, (uintptr_t)from), (uintptr_t)to, size,
                           type && *type ? iflame_text_intern(TEXT_TYPE, type) : NULL);
}

void iflame_declared_free(const char *name, const void *block)
{
    HEAP_UPDATE_SCOPE;
    struct heap *heap = existing_heap(name);
    if (heap)
        iflame_ledger_free(iflame_ledger_take(heap, (uintptr_t)block));
}

void iflame_declared_move(const char *name, const void *from, const void *to)
{
    HEAP_UPDATE_SCOPE;
    struct heap *heap = to ? existing_heap(name) : NULL;
    if (!heap)
        return;
    widen_bounds(heap, (uintptr_t)to);
    iflame_ledger_put_back(iflame_ledger_take(heap, (uintptr_t)from), (uintptr_t)to);
}

void iflame_declared_reset(const char *name, const void *start, size_t size)
{
    HEAP_UPDATE_SCOPE;
    struct heap *heap = size ? existing_heap(name) : NULL;
    if (!heap)
        return;
    uintptr_t first = (uintptr_t)start;
    uintptr_t last = size - 1 > UINTPTR_MAX - first ? UINTPTR_MAX : first + (size - 1);
    uintptr_t lowest = __atomic_load_n(&heap->lowest, __ATOMIC_RELAXED);
    uintptr_t highest = __atomic_load_n(&heap->highest, __ATOMIC_RELAXED);
    first = first < lowest ? lowest : first;
    last = last > highest ? highest : last;
    if (first <= last)
        iflame_blocks_take_range(heap, first, last, iflame_ledger_free);
}
