#include "runtime/heap/allocator.h"

#include "runtime/heap/calls.h"
#include "runtime/heap/divert.h"
#include "runtime/heap/functions.h"
#include "runtime/heap/heaps.h"
#include "runtime/record/trees.h"
#include "runtime/settings/settings.h"
#include "runtime/system/proc.h"
#include "runtime/trace/modules.h"
#include "runtime/trace/records.h"

#include <errno.h>
#include <string.h>

#ifdef IFLAME_IN_EXECUTABLE
#define STARTS_FIRST true
#else
#define STARTS_FIRST false
#endif

static struct observation observation = {.module = "", .function = ""};

static void note_obstacle(enum trace_heap_state state, enum trace_heap_obstacle obstacle,
                          const char *function, int error)
{
    if (state > observation.state)
        observation = (struct observation){state, obstacle, error, observation.module, function};
}

static enum trace_heap_state state_without(enum allocator_function function)
{
    return function <= FUNCTION_free ? TRACE_HEAP_UNOBSERVED : TRACE_HEAP_PARTLY_OBSERVED;
}

static void divert(enum allocator_function function, uintptr_t address)
{
    if (!address || iflame_diversion_at(address))
        return;
    struct diversion *diversion = &iflame_diversions[iflame_diversion_count];
    *diversion = (struct diversion){.address = address,
                                    .counted_as = address,
                                    .function = function,
                                    .signature = iflame_allocator_function_signature(function)};
    int error = iflame_divert(address, iflame_diversion_count, &diversion->original);
    if (!error)
        iflame_diversion_count++;
    else
        note_obstacle(state_without(function),
                      error == -ENOEXEC ? TRACE_OBSTACLE_CODE : TRACE_OBSTACLE_REFUSED,
                      iflame_allocator_function_name(function), error == -ENOEXEC ? 0 : -error);
}

static void divert_definitions(enum allocator_function function)
{
    struct definitions definitions = iflame_allocator_function_find(function);
    if (!definitions.linked && !definitions.exported && state_without(function) == TRACE_HEAP_UNOBSERVED)
        note_obstacle(TRACE_HEAP_UNOBSERVED, TRACE_OBSTACLE_NOT_FOUND,
                      iflame_allocator_function_name(function), 0);
    divert(function, definitions.linked);
    if (definitions.exported != definitions.linked)
        divert(function, definitions.exported);
}

static void divert_all(void)
{
    for (int i = 0; i < ALLOCATOR_FUNCTION_COUNT && observation.state != TRACE_HEAP_UNOBSERVED; i++)
        divert_definitions((enum allocator_function)i);
}

/* A sanitizer allocates without calling malloc, as in its strdup, and LeakSanitizer excuses the loader's
 * blocks by who called. So its hooks are used. But they cannot tell a reallocation, and the ThreadSanitizer
 * of gcc 12 and clang 14 runs none for the aligned forms. */
static void join_sanitizer(uintptr_t installer)
{
    typedef int install(void (*allocated)(const void *, size_t), void (*freeing)(const void *));
    ((install *)installer)(iflame_sanitizer_allocated, iflame_sanitizer_freeing);
    for (int i = FUNCTION_realloc; i <= FUNCTION_pvalloc; i++)
        divert_definitions((enum allocator_function)i);
}

/* Has libc allocate. A diverted malloc is not run for it: the program's own may not be ready yet. */
static void probe(void)
{
    /* Its declaration would let the compiler assume that it returns no block of ours. */
    char *(*volatile duplicate)(const char *) = strdup;
    iflame_thread_mute();
    iflame_probe.running = true;
    char *copy = duplicate("");
    iflame_probe.running = false;
    struct definitions free = iflame_allocator_function_find(FUNCTION_free);
    uintptr_t release = free.exported ? free.exported : free.linked;
    if (copy != iflame_probe.block && release)
        ((void (*)(void *))release)(copy);
    iflame_thread_unmute();
    if (!iflame_probe.seen)
        note_obstacle(TRACE_HEAP_UNOBSERVED, TRACE_OBSTACLE_PROBE_FAILED, "malloc", 0);
}

static void name_module(void)
{
    struct definitions malloc = iflame_allocator_function_find(FUNCTION_malloc);
    struct module_image image;
    uintptr_t address = malloc.linked ? malloc.linked : malloc.exported;
    if (address && iflame_module_image_of(address, &image))
        observation.module = *image.name ? image.name : iflame_settings.arguments;
}

void iflame_allocator_observe(void)
{
    name_module();
    iflame_path_observer = iflame_allocator_note_path;
    uintptr_t installer = iflame_sanitizer_installer();
    if (!ARCH_CAN_DIVERT)
        note_obstacle(TRACE_HEAP_UNOBSERVED, TRACE_OBSTACLE_PROCESSOR, "", 0);
    else if (!STARTS_FIRST &&
             iflame_thread_count() > 1) /* one may be amid the instructions that would move */
        note_obstacle(TRACE_HEAP_UNOBSERVED, TRACE_OBSTACLE_THREADS, "", 0);
    else if (installer)
        join_sanitizer(installer);
    else
        divert_all();
    if (observation.state != TRACE_HEAP_UNOBSERVED)
        probe();
}

void iflame_allocator_start_trace(void)
{
    bool is_late = !STARTS_FIRST || iflame_header->flags & TRACE_FLAG_FORKED;
    iflame_heaps_start(observation, is_late ? TRACE_HEAP_LATE : 0);
}
