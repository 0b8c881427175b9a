/* The bodies of a saved trace's HEAP_CLASSES and HEAP_STEPS records. */
#ifndef IFLAME_POST_FORMATS_SAVED_HEAPS_H
#define IFLAME_POST_FORMATS_SAVED_HEAPS_H

#include "post/formats/saved/bytes.h"
#include "post/model/heap.h"

void pack_heap_classes(struct packer *packer, const struct heap *heap);
void unpack_heap_classes(struct unpacker *unpacker, struct heap *heap);

void pack_heap_steps(struct packer *packer, const struct heap *heap);
void unpack_heap_steps(struct unpacker *unpacker, struct heap *heap, struct arena *arena);

#endif
