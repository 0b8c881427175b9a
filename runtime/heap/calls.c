#include "runtime/heap/calls.h"

#include "runtime/heap/blocks.h"
#include "runtime/heap/divert.h"
#include "runtime/heap/heaps.h"
#include "runtime/heap/ledger.h"
#include "runtime/heap/update.h"
#include "runtime/state/thread.h"
#include "runtime/support/text.h"

#include <unwind.h>

/* How many instrumented calls may lie between an inlined operator new and its malloc. */
enum { FORWARDING_DEPTH = 4 };

struct diversion iflame_diversions[2 * ALLOCATOR_FUNCTION_COUNT];
uint32_t iflame_diversion_count;
struct probe iflame_probe;

struct diversion *iflame_diversion_at(uintptr_t address)
{
    for (uint32_t i = 0; i < iflame_diversion_count; i++)
        if (iflame_diversions[i].address == address || iflame_diversions[i].counted_as == address)
            return &iflame_diversions[i];
    return NULL;
}

static struct heap *own_heap(void)
{
    return iflame_heap_update_begin() ? iflame_process_heap : NULL;
}

static void judge_inlining(struct trace_heap *record)
{
    bool hides = false;
    for (uint32_t i = 0; i < iflame_diversion_count; i++)
        hides |= iflame_diversions[i].inlined && !iflame_diversions[i].forwards;
    if (record->obstacle != TRACE_OBSTACLE_NONE && record->obstacle != TRACE_OBSTACLE_INLINED)
        return;
    record->obstacle = hides ? TRACE_OBSTACLE_INLINED : TRACE_OBSTACLE_NONE;
    record->state = hides ? TRACE_HEAP_PARTLY_OBSERVED : TRACE_HEAP_OBSERVED;
}

void iflame_allocator_note_path(uintptr_t function)
{
    HEAP_UPDATE_SCOPE;
    struct heap *heap = own_heap();
    struct diversion *diversion = heap && !iflame_local.in_allocator ? iflame_diversion_at(function) : NULL;
    if (!diversion)
        return;
    diversion->inlined = true;
    judge_inlining(heap->record);
}

void iflame_allocator_note_counted(const char *linkage_name, uintptr_t address)
{
    for (uint32_t i = 0; i < iflame_diversion_count; i++) {
        if (iflame_equal(iflame_allocator_function_name(iflame_diversions[i].function), linkage_name)) {
            iflame_diversions[i].counted_as = address;
            iflame_allocator_note_path(address);
        }
    }
}

static void note_forwarding(struct heap *heap)
{
    const struct thread *thread =
        heap->record->obstacle == TRACE_OBSTACLE_INLINED ? iflame_thread_recording() : NULL;
    struct frame *frame = thread ? iflame_thread_top(thread) : NULL;
    for (int i = 0; frame && !iflame_frame_is_root(frame) && i < FORWARDING_DEPTH; i++) {
        struct diversion *diversion = iflame_diversion_at(frame->address);
        if (diversion) {
            diversion->forwards = true;
            judge_inlining(heap->record);
        }
        frame = iflame_open_frame(frame - 1);
    }
}

static void allocated(struct block old, uintptr_t address, uint64_t size)
{
    struct thread *thread;
    struct heap *heap = address && iflame_ledger_ready(&thread) ? iflame_process_heap : NULL;
    if (!heap)
        return;
    note_forwarding(heap);
    iflame_ledger_allocate(thread, heap, old, address, size, NULL);
}

/* A nested call can free one of the program's blocks too, as a new-handler does. */
static struct block take(uintptr_t address)
{
    struct heap *heap = own_heap();
    if (!heap)
        return (struct block){0};
    if (iflame_local.in_allocator)
        return iflame_blocks_take(heap, address);
    note_forwarding(heap);
    return iflame_ledger_take(heap, address);
}

static uintptr_t run_original(const struct diversion *diversion, const uintptr_t *arguments)
{
    typedef uintptr_t function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);
    bool was_inside = iflame_local.in_allocator;
    iflame_local.in_allocator = true;
    uintptr_t result = ((function *)diversion->original)(arguments[0], arguments[1], arguments[2],
                                                         arguments[3], arguments[4], arguments[5]);
    iflame_local.in_allocator = was_inside;
    return result;
}

static uint64_t size_asked(enum signature signature, const uintptr_t *arguments)
{
    uint64_t product;
    switch (signature) {
    case ALLOCATES:
        return arguments[0];
    case ALLOCATES_ARRAY:
        return (uint64_t)arguments[0] * arguments[1];
    case ALLOCATES_INTO:
        return arguments[2];
    case REALLOCATES_ARRAY:
        return __builtin_mul_overflow(arguments[1], arguments[2], &product) ? UINT64_MAX : product;
    default:
        return arguments[1];
    }
}

static uintptr_t reallocate(const struct diversion *diversion, const uintptr_t *arguments)
{
    uint64_t size = size_asked(diversion->signature, arguments);
    struct block old = take(arguments[0]);
    uintptr_t address = run_original(diversion, arguments);
    if (address)
        allocated(old, address, size);
    else if (size == 0)
        iflame_ledger_free(old);
    else
        iflame_ledger_put_back(old, arguments[0]);
    return address;
}

static uintptr_t allocate(const struct diversion *diversion, const uintptr_t *arguments)
{
    uintptr_t result = run_original(diversion, arguments);
    uintptr_t address = result;
    if (diversion->signature == ALLOCATES_INTO)
        address = (int)result == 0 ? *(const uintptr_t *)arguments[0] : 0;
    allocated((struct block){0}, address, size_asked(diversion->signature, arguments));
    return result;
}

void iflame_diverted(uint32_t number, struct diverted_call *call)
{
    HEAP_UPDATE_SCOPE;
    const struct diversion *diversion = &iflame_diversions[number];
    if (diversion->signature == FREES) {
        iflame_ledger_free(take(call->arguments[0]));
        run_original(diversion, call->arguments);
    } else if (UNLIKELY(iflame_probe.running) && diversion->signature == ALLOCATES) {
        iflame_probe.seen = true;
        call->result = (uintptr_t)iflame_probe.block;
    } else if (iflame_local.in_allocator) {
        call->result = run_original(diversion, call->arguments);
    } else if (diversion->signature == REALLOCATES || diversion->signature == REALLOCATES_ARRAY) {
        call->result = reallocate(diversion, call->arguments);
    } else {
        call->result = allocate(diversion, call->arguments);
    }
}

int iflame_diverted_personality(int version, int actions)
{
    (void)version;
    if (actions & _UA_CLEANUP_PHASE)
        iflame_local.in_allocator = false;
    return _URC_CONTINUE_UNWIND;
}

void iflame_sanitizer_allocated(const void *block, size_t size)
{
    HEAP_UPDATE_SCOPE;
    if (iflame_probe.running)
        iflame_probe.seen = true;
    else if (!iflame_local.in_allocator)
        allocated((struct block){0}, (uintptr_t)block, size);
}

void iflame_sanitizer_freeing(const void *block)
{
    HEAP_UPDATE_SCOPE;
    iflame_ledger_free(take((uintptr_t)block));
}
