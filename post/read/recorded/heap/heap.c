/* Turns a trace's heaps into the model's. */
#include "post/read/recorded/heap/heap.h"

_Static_assert((int)HEAP_SIZE_CLASSES == TRACE_SIZE_CLASSES, "the model has the trace's classes");

static const char declare_it[] = "Declare its blocks with iflame_heap_*.";

static const struct {
    const char *phrase;
    const char *remedy;
} obstacles[] = {
    [TRACE_OBSTACLE_NONE] = {"the trace gives no reason that this iflame knows",
                             "Use a newer iflame-report."},
    [TRACE_OBSTACLE_PROCESSOR] = {"the runtime cannot divert calls on this processor", declare_it},
    [TRACE_OBSTACLE_NOT_FOUND] = {"no module defines the function", declare_it},
    [TRACE_OBSTACLE_CODE] =
        {"the function's first instructions cannot be moved",
         "Build the allocator with other options, or declare its blocks with iflame_heap_*."},
    [TRACE_OBSTACLE_REFUSED] = {"the system would not let its code be changed",
                                "Run the program where no policy forbids writable code."},
    [TRACE_OBSTACLE_THREADS] = {"libiflame.so was loaded after threads had started",
                                "Load it with LD_PRELOAD, or link the program with iflame-cc."},
    [TRACE_OBSTACLE_PROBE_FAILED] = {"a trial allocation went past the runtime",
                                     "Run the program without valgrind or other tools that replace malloc."},
    [TRACE_OBSTACLE_INLINED] = {"the compiler has copied the allocator into its callers",
                                "Mark its functions __attribute__((noinline)), or build it without -flto."},
    [TRACE_OBSTACLE_NO_ROOM] = {"there was no room for the table of blocks", "Raise IFLAME_MAX_SIZE."},
};

static void explain_obstacle(const struct trace_import *import, struct heap *heap,
                             const struct heap_entry *entry)
{
    struct arena *arena = &import->profile->arena;
    const struct trace_heap *record = &entry->record;
    uint32_t known = record->obstacle < COUNT_OF(obstacles) ? record->obstacle : TRACE_OBSTACLE_NONE;
    heap->obstacle = obstacles[known].phrase;
    heap->remedy = obstacles[known].remedy;
    if (known == TRACE_OBSTACLE_NO_ROOM && import->trace.header.flags & TRACE_FLAG_OUT_OF_MEMORY)
        heap->remedy = "Raise the limit on memory, or lower IFLAME_MAX_SIZE, which sets the table's size.";
    if (record->obstacle_errno)
        heap->obstacle = arena_print(arena, "%s (%s)", heap->obstacle, strerror((int)record->obstacle_errno));
    if (*entry->function)
        heap->obstacle = arena_print(arena, "for %s, %s", entry->function, heap->obstacle);
}

/* In a live or killed process, a value can be a call ahead of its greatest. */
static void import_counts(struct heap *heap, const struct heap_entry *entry)
{
    struct heap_counts *all = &heap->counts;
    for (size_t i = 0; i < HEAP_SIZE_CLASSES; i++) {
        const struct trace_size_class *class = &entry->classes[i];
        heap->classes[i] = (struct heap_counts){
            .allocations = class->allocations,
            .bytes = class->bytes,
            .live_blocks = class->live_blocks,
            .live_bytes = class->live_bytes,
            .greatest_blocks = greatest_number(class->greatest_blocks, class->live_blocks),
            .greatest_bytes = greatest_number(class->greatest_bytes, class->live_bytes),
        };
        saturating_add_to(&all->allocations, class->allocations);
        saturating_add_to(&all->bytes, class->bytes);
        saturating_add_to(&all->live_blocks, class->live_blocks);
        saturating_add_to(&all->live_bytes, class->live_bytes);
    }
    const struct trace_heap *record = &entry->record;
    all->greatest_blocks = greatest_number(record->greatest_blocks, all->live_blocks);
    all->greatest_bytes = greatest_number(record->greatest_bytes, all->live_bytes);
    heap->losses =
        (struct heap_losses){record->untracked_blocks, record->untracked_bytes, record->paused_allocations,
                             record->unknown_frees, record->missed_frees};
}

struct steps {
    struct heap_step *items;
    size_t count, capacity;
};

/* What lies before a snapshot shrinks to one step, which gives the level that the rest starts from. */
static void add_step(struct steps *steps, struct heap_step step, uint64_t cut_ns)
{
    if (steps->count)
        step.start_ns = greatest_number(step.start_ns, steps->items[steps->count - 1].end_ns);
    step.start_ns = greatest_number(step.start_ns, cut_ns);
    step.end_ns = greatest_number(step.end_ns, step.start_ns);
    if (cut_ns && step.end_ns == cut_ns) {
        step.greatest = step.last;
        steps->count = 0;
    }
    APPEND(steps, step);
}

static void add_series(struct steps *steps, const struct trace_file *trace, const struct series_entry *series)
{
    const struct trace_heap_series *record = &series->record;
    uint64_t cut_ns = ns_from_start(trace, trace->since.ticks);
    for (uint32_t i = 0; i < record->count; i++) {
        const struct trace_heap_point point = series->points[i];
        if (!(point.greatest | point.last))
            continue;
        uint64_t start = saturating_add(record->start_ticks, saturating_multiply(i, record->step_ticks));
        uint64_t end =
            least_number(saturating_add(start, record->step_ticks), greatest_number(trace->end_ticks, start));
        uint64_t last = point.last ? point.last - 1 : steps->count ? steps->items[steps->count - 1].last : 0;
        add_step(steps,
                 (struct heap_step){ns_from_start(trace, start), ns_from_start(trace, end),
                                    greatest_number(saturating_subtract(point.greatest, 1), last), last},
                 cut_ns);
    }
}

static void import_steps(struct trace_import *import, struct heap *heap, const struct heap_entry *entry)
{
    struct steps steps = {0};
    for (const struct series_entry *series = entry->first_series; series; series = series->next)
        add_series(&steps, &import->trace, series);
    heap->steps = move_to_profile(import, steps.items, steps.count, sizeof(*steps.items));
    heap->step_count = steps.count;
    heap->steps_are_cut = entry->record.flags & TRACE_HEAP_SERIES_CUT;
}

static struct heap *import_heap(struct trace_import *import, const struct heap_entry *entry)
{
    struct arena *arena = &import->profile->arena;
    const struct trace_heap *record = &entry->record;
    struct heap *heap = arena_allocate(arena, 1, sizeof(*heap));
    *heap = (struct heap){
        .name = arena_copy(arena, entry->name),
        .is_declared = record->flags & TRACE_HEAP_DECLARED,
        .is_late = record->flags & TRACE_HEAP_LATE,
        .observation = record->state == TRACE_HEAP_OBSERVED          ? HEAP_OBSERVED
                       : record->state == TRACE_HEAP_PARTLY_OBSERVED ? HEAP_PARTLY_OBSERVED
                                                                     : HEAP_UNOBSERVED,
        .allocator = *entry->allocator ? arena_copy(arena, entry->allocator) : NULL,
        .peak_ns = HEAP_UNKNOWN,
        .recorded_ns = import->run->duration_ns - import->run->paused_ns,
        .run_count = 1,
    };
    if (heap->observation != HEAP_OBSERVED)
        explain_obstacle(import, heap, entry);
    if (heap->observation == HEAP_UNOBSERVED)
        return heap;
    import_counts(heap, entry);
    heap->knows_growth = import->trace.since.path != NULL;
    heap->earlier_live_bytes = entry->earlier_live_bytes;
    if (!import->trace.header.ticks_per_second)
        return heap;
    if (record->greatest_bytes && record->greatest_bytes != HEAP_UNKNOWN)
        heap->peak_ns = ns_from_start(&import->trace, record->peak_ticks);
    import_steps(import, heap, entry);
    return heap;
}

static void warn_of_losses(const struct trace_import *import, const struct heap *heap)
{
    const struct heap_losses *losses = &heap->losses;
    if (heap->obstacle)
        profile_notice(import->profile, NOTICE_WARNING, "%s: %s: %s. %s", import->trace.path,
                       heap->observation == HEAP_UNOBSERVED
                           ? "the allocator could not be observed, so its figures are unknown"
                           : "the allocator was only partly observed, so allocations may be missing, and "
                             "freed blocks may pass for live ones",
                       heap->obstacle, heap->remedy);
    if (losses->untracked_blocks)
        profile_notice(import->profile, NOTICE_WARNING,
                       "%s: the table of blocks had no room for %s of %s's (%s), so live, leaked and peak "
                       "figures are too low. Raise IFLAME_MAX_SIZE.",
                       import->trace.path, format_count(losses->untracked_blocks).text, heap->name,
                       format_size(losses->untracked_bytes).text);
}

/* A heap that the program itself calls "malloc" can be chosen too. */
static const struct heap_entry *choose_heap(const struct trace_file *trace, const char *name)
{
    const struct heap_entry *chosen = NULL;
    FOR_EACH_ENTRY (heap_entry, entry, trace->heaps) {
        bool is_declared = entry->record.flags & TRACE_HEAP_DECLARED;
        if (name ? strcmp(name, entry->name) == 0 && (is_declared || !chosen) : !is_declared)
            chosen = entry;
    }
    return chosen;
}

void import_heaps(struct trace_import *import)
{
    const struct heap_entry *chosen = choose_heap(&import->trace, import->reader->options.heap);
    struct heap **last = &import->run->heaps;
    FOR_EACH_ENTRY (heap_entry, entry, import->trace.heaps) {
        struct heap *heap = *last = import_heap(import, entry);
        last = &heap->next;
        heap->is_on_paths = entry == chosen;
        if (heap->is_on_paths && heap->observation != HEAP_UNOBSERVED)
            import->heap = entry;
        warn_of_losses(import, heap);
    }
    if (import->heap && import->trace.header.version == 1)
        profile_notice(import->profile, NOTICE_HINT,
                       "%s: this older trace charges each realloc to the path that first allocated the block",
                       import->trace.path);
}
