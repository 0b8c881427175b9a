#include "post/read/recorded/run/import.h"

#include <stdlib.h>

void trace_import_deinit(struct trace_import *import)
{
    trace_file_deinit(&import->trace);
    free(import->frames);
    free(import->is_partly_counted);
    free(import->library_frames);
    free(import->next_calls);
    map_deinit(&import->calls_by_ends);
    free(import->places);
    map_deinit(&import->place_numbers);
}

void *move_to_profile(const struct trace_import *import, void *items, size_t count, size_t item_size)
{
    void *copy = arena_allocate(&import->profile->arena, count, item_size);
    if (count > 0)
        memcpy(copy, items, count * item_size);
    free(items);
    return copy;
}
