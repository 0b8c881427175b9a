#include "runtime/heap/series.h"

#include "runtime/state/upcalls.h"
#include "runtime/system/clock.h"
#include "runtime/system/lock.h"
#include "runtime/trace/records.h"

enum { POINT_BITS = 8, POINTS = 1 << POINT_BITS, SHORTEST_STEP_NS = 16000 };

static uint32_t bit_count(uint64_t number)
{
    return number ? 64U - (uint32_t)__builtin_clzll(number) : 0;
}

void iflame_series_init(struct series *series)
{
    series->start_ticks = iflame_header->start_ticks;
    series->first_step_bits = bit_count(iflame_ticks_of(SHORTEST_STEP_NS));
}

static uint32_t step_bits(const struct series *series, uint32_t stretch)
{
    return series->first_step_bits + (stretch ? stretch - 1 : 0);
}

/* With the process lock. */
static void record_stretch(struct heap *heap, uint32_t stretch)
{
    struct trace_heap_series *record = iflame_records_reserve(
        TRACE_RECORD_HEAP_SERIES, sizeof *record + POINTS * sizeof(struct trace_heap_point), NEEDED_FOR_PATHS,
        NULL);
    if (!record) {
        heap->record->flags |= TRACE_HEAP_SERIES_CUT;
        return;
    }
    record->heap = heap->ref;
    record->count = POINTS;
    record->points_at = sizeof *record;
    record->step_ticks = UINT64_C(1) << step_bits(&heap->series, stretch);
    record->start_ticks = heap->series.start_ticks + (stretch ? POINTS * record->step_ticks : 0);
    iflame_records_publish();
    __atomic_store_n(&heap->series.stretches[stretch], (struct trace_heap_point *)(record + 1),
                     __ATOMIC_RELEASE);
}

static bool is_overtaken(const struct series *series, uint32_t stretch)
{
    while (stretch < MOST_STRETCHES && !series->stretches[stretch])
        stretch++;
    return stretch < MOST_STRETCHES;
}

static struct trace_heap_point *add_stretch(struct heap *heap, uint32_t stretch)
{
    if (heap->record->flags & TRACE_HEAP_SERIES_CUT)
        return NULL;
    struct bookkeeping work;
    iflame_bookkeeping_begin(&work);
    iflame_lock();
    if (heap->trace == iflame_header && !is_overtaken(&heap->series, stretch))
        record_stretch(heap, stretch);
    iflame_unlock();
    iflame_bookkeeping_end(&work);
    return heap->series.stretches[stretch];
}

void iflame_series_note(struct heap *heap, uint64_t ticks, uint64_t live_bytes)
{
    const struct series *series = &heap->series;
    uint64_t elapsed = ticks > series->start_ticks ? ticks - series->start_ticks : 0;
    uint32_t stretch = bit_count(elapsed >> (series->first_step_bits + POINT_BITS));
    if (stretch >= MOST_STRETCHES)
        return;
    /* Pairs with the release in record_stretch. */
    struct trace_heap_point *points = __atomic_load_n(&series->stretches[stretch], __ATOMIC_ACQUIRE);
    if (UNLIKELY(!points) && !(points = add_stretch(heap, stretch)))
        return;
    struct trace_heap_point *point = &points[(elapsed >> step_bits(series, stretch)) % POINTS];
    iflame_shared_raise(&point->greatest, live_bytes + 1);
    __atomic_store_n(&point->last, live_bytes + 1, __ATOMIC_RELAXED);
}
