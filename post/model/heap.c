#include "post/model/heap.h"

#include "post/model/run.h"
#include "post/support/numbers.h"

#include <string.h>

const char *const heap_observation_names[] = {
    [HEAP_OBSERVED] = "full", [HEAP_PARTLY_OBSERVED] = "partial", [HEAP_UNOBSERVED] = "none"};

uint64_t heap_class_least(uint32_t index)
{
    return index ? heap_class_most(index - 1) + 1 : 0;
}

uint64_t heap_class_most(uint32_t index)
{
    return index + 1 < HEAP_SIZE_CLASSES ? UINT64_C(1) << index : HEAP_UNKNOWN;
}

const struct heap *heap_on_paths(const struct run *run)
{
    const struct heap *heap = run->heaps;
    while (heap && !heap->is_on_paths)
        heap = heap->next;
    return heap;
}

bool heaps_are_namesakes(const struct heap *one, const struct heap *other)
{
    return one->is_declared == other->is_declared && strcmp(one->name, other->name) == 0;
}

static void merge_counts(struct heap_counts *into, const struct heap_counts *from)
{
    saturating_add_to(&into->allocations, from->allocations);
    saturating_add_to(&into->bytes, from->bytes);
    saturating_add_to(&into->live_blocks, from->live_blocks);
    saturating_add_to(&into->live_bytes, from->live_bytes);
    /* HEAP_UNKNOWN is the greatest number, so one unknown value makes the result unknown. */
    into->greatest_blocks = greatest_number(into->greatest_blocks, from->greatest_blocks);
    into->greatest_bytes = greatest_number(into->greatest_bytes, from->greatest_bytes);
}

static void merge_losses(struct heap_losses *into, const struct heap_losses *from)
{
    saturating_add_to(&into->untracked_blocks, from->untracked_blocks);
    saturating_add_to(&into->untracked_bytes, from->untracked_bytes);
    saturating_add_to(&into->paused_allocations, from->paused_allocations);
    saturating_add_to(&into->unknown_frees, from->unknown_frees);
    saturating_add_to(&into->missed_frees, from->missed_frees);
}

static void merge_heap(struct heap *into, const struct heap *from)
{
    merge_counts(&into->counts, &from->counts);
    for (size_t i = 0; i < HEAP_SIZE_CLASSES; i++)
        merge_counts(&into->classes[i], &from->classes[i]);
    merge_losses(&into->losses, &from->losses);
    if (into->observation != from->observation)
        into->observation = HEAP_PARTLY_OBSERVED;
    if (!into->obstacle) {
        into->obstacle = from->obstacle;
        into->remedy = from->remedy;
    }
    into->is_late |= from->is_late;
    into->steps_are_cut |= from->steps_are_cut;
    into->peak_ns = HEAP_UNKNOWN;
    into->knows_growth = false;
    into->recorded_ns =
        into->recorded_ns && from->recorded_ns ? saturating_add(into->recorded_ns, from->recorded_ns) : 0;
    into->run_count += from->run_count;
}

struct heap *heaps_merge(struct arena *arena, const struct run *runs)
{
    struct heap *merged = NULL;
    for (const struct run *run = runs; run; run = run->next) {
        for (const struct heap *heap = run->heaps; heap; heap = heap->next) {
            struct heap **place = &merged;
            while (*place && !heaps_are_namesakes(*place, heap))
                place = &(*place)->next;
            if (*place) {
                merge_heap(*place, heap);
                continue;
            }
            struct heap *copy = *place = arena_duplicate(arena, heap, sizeof(*copy));
            copy->next = NULL;
            copy->steps = NULL;
            copy->step_count = 0;
        }
    }
    return merged;
}
