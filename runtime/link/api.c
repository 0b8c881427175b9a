/* The functions that instrumented code calls by name. Every module has its own copy. */
#define IFLAME_ENABLED 1
#include "runtime/include/iflame.h"

#include "runtime/link/runtime.h"

#include <errno.h>

PROFILER_CODE iflame_fiber *iflame_fiber_create(void *stack, size_t size)
{
    return iflame_anchor ? (iflame_fiber *)iflame_anchor->create_fiber(stack, size) : NULL;
}

PROFILER_CODE void iflame_fiber_switch(iflame_fiber *fiber)
{
    if (iflame_anchor)
        iflame_anchor->switch_fiber((struct fiber *)fiber);
}

PROFILER_CODE void iflame_fiber_destroy(iflame_fiber *fiber)
{
    if (iflame_anchor)
        iflame_anchor->destroy_fiber((struct fiber *)fiber);
}

/* The process's runtime may be older than this module. */
#define RUNTIME_HAS(field) (iflame_anchor && iflame_anchor->size > offsetof(struct iflame_runtime, field))

PROFILER_CODE void iflame_pause(void)
{
    if (RUNTIME_HAS(set_paused))
        iflame_anchor->set_paused(true);
}

PROFILER_CODE void iflame_resume(void)
{
    if (RUNTIME_HAS(set_paused))
        iflame_anchor->set_paused(false);
}

PROFILER_CODE int iflame_snapshot(const char *path)
{
    return RUNTIME_HAS(snapshot) ? iflame_anchor->snapshot(path) : ENODATA;
}

PROFILER_CODE void iflame_mark(const char *name)
{
    if (RUNTIME_HAS(mark))
        iflame_anchor->mark(name);
}

PROFILER_CODE void iflame_code_add(const void *start, size_t size, const char *name)
{
    if (RUNTIME_HAS(name_code))
        iflame_anchor->name_code(start, size, name);
}

PROFILER_CODE void iflame_code_move(const void *from, const void *to)
{
    if (RUNTIME_HAS(move_code))
        iflame_anchor->move_code(from, to);
}

PROFILER_CODE void iflame_code_remove(const void *start, size_t size)
{
    if (RUNTIME_HAS(name_code))
        iflame_anchor->name_code(start, size, NULL);
}

PROFILER_CODE void iflame_zone_begin(const char *name)
{
    if (RUNTIME_HAS(begin_zone))
        iflame_anchor->begin_zone(name);
}

PROFILER_CODE void iflame_zone_end(void)
{
    if (RUNTIME_HAS(end_zone))
        iflame_anchor->end_zone();
}

PROFILER_CODE size_t iflame_scope_begin(const char *name)
{
    return RUNTIME_HAS(begin_zone) ? iflame_anchor->begin_zone(name) : 0;
}

PROFILER_CODE void iflame_scope_end(const size_t *scope)
{
    if (RUNTIME_HAS(end_scope))
        iflame_anchor->end_scope(*scope);
}

PROFILER_CODE void iflame_label_set(const char *key, const char *value)
{
    if (RUNTIME_HAS(set_label))
        iflame_anchor->set_label(key, value);
}

PROFILER_CODE void iflame_label_clear(const char *key)
{
    if (RUNTIME_HAS(clear_label))
        iflame_anchor->clear_label(key);
}

PROFILER_CODE void iflame_heap_alloc(const char *heap, void *block, size_t size, const char *type)
{
    if (RUNTIME_HAS(allocate_block))
        iflame_anchor->allocate_block(heap, NULL, block, size, type);
}

PROFILER_CODE void iflame_heap_realloc(const char *heap, void *from, void *to, size_t size)
{
    if (RUNTIME_HAS(allocate_block))
        iflame_anchor->allocate_block(heap, from, to, size, NULL);
}

PROFILER_CODE void iflame_heap_free(const char *heap, void *block)
{
    if (RUNTIME_HAS(free_block))
        iflame_anchor->free_block(heap, block);
}

PROFILER_CODE void iflame_heap_move(const char *heap, void *from, void *to)
{
    if (RUNTIME_HAS(move_block))
        iflame_anchor->move_block(heap, from, to);
}

PROFILER_CODE void iflame_heap_reset(const char *heap, void *start, size_t size)
{
    if (RUNTIME_HAS(reset_heap))
        iflame_anchor->reset_heap(heap, start, size);
}
