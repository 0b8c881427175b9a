/* What the reports say about a heap as a whole, in words and in JSON. */
#ifndef IFLAME_POST_WRITE_HEAP_FACTS_H
#define IFLAME_POST_WRITE_HEAP_FACTS_H

#include "post/view/view.h"

#include <jansson.h>
#include <stdio.h>

/* One line. `runs` are those that the heap is of, and tell whether it is at its end. */
const char *describe_heap(struct arena *arena, const struct heap *heap, const struct run *runs);

/* Lines for --info, each of which starts `indent` columns in, but for the first, which starts with "Heap". */
void print_heap(FILE *out, size_t columns, size_t indent, const struct heap *heap);

/* An array with an object for each heap of the list, without its steps. docs/data.md has the fields. */
json_t *heaps_to_json(const struct heap *heaps);

#endif
