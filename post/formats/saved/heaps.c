/* The records of a heap: its totals, its counts for each class of sizes, and its live bytes over time. */
#include "post/formats/saved/records.h"

#include <stdlib.h>

enum { STEP_SIZE_LEAST = 4 };

void save_heap(struct saving *saving, const struct heap *heap)
{
    save_fields(saving, SAVED_HEAP, &heap_layout, heap);

    struct packer *body = &saving->body, counts = {0};
    for (size_t i = 0; i < HEAP_SIZE_CLASSES; i++) {
        counts.size = 0;
        pack_fields(&counts, &heap_counts_layout, &heap->classes[i]);
        pack_number(body, counts.size);
        pack_bytes(body, counts.bytes, counts.size);
    }
    free(counts.bytes);
    end_record(saving, SAVED_HEAP_CLASSES);

    pack_number(body, heap->step_count);
    for (size_t i = 0; i < heap->step_count; i++) {
        const struct heap_step *step = &heap->steps[i];
        pack_number(body, step->start_ns - (i > 0 ? step[-1].end_ns : 0));
        pack_number(body, step->end_ns - step->start_ns);
        pack_number(body, step->greatest);
        pack_number(body, step->last);
    }
    end_record(saving, SAVED_HEAP_STEPS);
}

void load_saved_heap(struct loading *loading, struct unpacker *body)
{
    struct heap *heap = arena_allocate(loading->arena, 1, sizeof(*heap));
    unpack_fields(body, &heap_layout, heap, loading->arena);
    if (!unpack_require(body, heap->name && heap->observation <= HEAP_UNOBSERVED && heap->run_count > 0))
        return;
    *(loading->heap ? &loading->heap->next : &loading->run->heaps) = heap;
    loading->heap = heap;
}

void load_saved_heap_classes(struct loading *loading, struct unpacker *body)
{
    for (size_t i = 0; i < HEAP_SIZE_CLASSES; i++) {
        struct unpacker counts = unpack_sized(body);
        unpack_fields(&counts, &heap_counts_layout, &loading->heap->classes[i], NULL);
        unpack_require(body, !counts.failed);
    }
}

void load_saved_heap_steps(struct loading *loading, struct unpacker *body)
{
    struct heap *heap = loading->heap;
    heap->step_count = unpack_count(body, STEP_SIZE_LEAST);
    heap->steps = arena_allocate(loading->arena, heap->step_count, sizeof(*heap->steps));
    uint64_t ns = 0;
    for (size_t i = 0; i < heap->step_count; i++) {
        struct heap_step *step = &heap->steps[i];
        step->start_ns = ns + unpack_at_most(body, UINT64_MAX - ns);
        step->end_ns = ns = step->start_ns + unpack_at_most(body, UINT64_MAX - step->start_ns);
        step->greatest = unpack_number(body);
        step->last = unpack_number(body);
    }
}
