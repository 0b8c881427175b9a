#include "post/formats/saved/heaps.h"

#include "post/formats/saved/layouts.h"

#include <stdlib.h>

enum { STEP_SIZE_LEAST = 4 };

void pack_heap_classes(struct packer *packer, const struct heap *heap)
{
    struct packer counts = {0};
    for (size_t i = 0; i < HEAP_SIZE_CLASSES; i++) {
        counts.size = 0;
        pack_fields(&counts, &heap_counts_layout, &heap->classes[i]);
        pack_number(packer, counts.size);
        pack_bytes(packer, counts.bytes, counts.size);
    }
    free(counts.bytes);
}

void unpack_heap_classes(struct unpacker *unpacker, struct heap *heap)
{
    for (size_t i = 0; i < HEAP_SIZE_CLASSES; i++) {
        struct unpacker counts = unpack_sized(unpacker);
        unpack_fields(&counts, &heap_counts_layout, &heap->classes[i], NULL);
        unpack_require(unpacker, !counts.failed);
    }
}

void pack_heap_steps(struct packer *packer, const struct heap *heap)
{
    pack_number(packer, heap->step_count);
    for (size_t i = 0; i < heap->step_count; i++) {
        const struct heap_step *step = &heap->steps[i];
        pack_number(packer, step->start_ns - (i > 0 ? step[-1].end_ns : 0));
        pack_number(packer, step->end_ns - step->start_ns);
        pack_number(packer, step->greatest);
        pack_number(packer, step->last);
    }
}

void unpack_heap_steps(struct unpacker *unpacker, struct heap *heap, struct arena *arena)
{
    heap->step_count = unpack_count(unpacker, STEP_SIZE_LEAST);
    heap->steps = arena_allocate(arena, heap->step_count, sizeof(*heap->steps));
    uint64_t ns = 0;
    for (size_t i = 0; i < heap->step_count; i++) {
        struct heap_step *step = &heap->steps[i];
        step->start_ns = ns + unpack_at_most(unpacker, UINT64_MAX - ns);
        step->end_ns = ns = step->start_ns + unpack_at_most(unpacker, UINT64_MAX - step->start_ns);
        step->greatest = unpack_number(unpacker);
        step->last = unpack_number(unpacker);
    }
}
