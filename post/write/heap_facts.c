#include "post/write/heap_facts.h"

#include "post/support/text.h"
#include "post/write/grid.h"
#include "post/write/json_values.h"

#include <math.h>
#include <stddef.h>

static const struct loss {
    const char *key;
    size_t offset;
    const char *phrase;
} losses[] = {
    {"untracked_blocks", offsetof(struct heap_losses, untracked_blocks),
     "blocks with no room in the table, and in no live figure"},
    {"untracked_bytes", offsetof(struct heap_losses, untracked_bytes), "bytes in those blocks"},
    {"paused_allocations", offsetof(struct heap_losses, paused_allocations),
     "allocations while recording was paused, and in no figure"},
    {"unknown_frees", offsetof(struct heap_losses, unknown_frees), "frees of blocks that were not recorded"},
    {"missed_frees", offsetof(struct heap_losses, missed_frees),
     "frees that were inferred, when an address was given out again"},
};

static uint64_t count_loss(const struct heap *heap, const struct loss *loss)
{
    return *(const uint64_t *)(const void *)((const char *)&heap->losses + loss->offset);
}

static double rate_of(const struct heap *heap, uint64_t allocations)
{
    return heap->recorded_ns ? 1e9 * (double)allocations / (double)heap->recorded_ns : 0;
}

static const char *describe_rate(struct arena *arena, const struct heap *heap, uint64_t allocations)
{
    if (!heap->recorded_ns)
        return NULL;
    double rate = rate_of(heap, allocations);
    return arena_print(arena, "%s",
                       format_weight(&weights[WEIGHT_ALLOC_COUNT], rate < 100 ? rate : round(rate)).text);
}

static const char *describe_allocations(struct arena *arena, const struct heap *heap)
{
    const char *rate = describe_rate(arena, heap, heap->counts.allocations);
    return arena_print(arena, "%s%s in %s%s", heap->observation == HEAP_OBSERVED ? "" : "at least ",
                       format_size(heap->counts.bytes).text,
                       describe_weight(arena, &weights[WEIGHT_ALLOC_COUNT], heap->counts.allocations),
                       rate ? arena_print(arena, " (%s a second)", rate) : "");
}

static const char *describe_live(struct arena *arena, const struct heap *heap)
{
    return arena_print(arena, "%s%s in %s block%s", heap->losses.untracked_blocks ? "at least " : "",
                       format_size(heap->counts.live_bytes).text, format_count(heap->counts.live_blocks).text,
                       plural(heap->counts.live_blocks));
}

static const char *describe_peak(struct arena *arena, const struct heap *heap)
{
    if (heap->counts.greatest_bytes == HEAP_UNKNOWN)
        return "before the snapshot";
    return arena_print(arena, "%s%s%s", heap->losses.untracked_blocks ? "at least " : "",
                       format_size(heap->counts.greatest_bytes).text,
                       heap->run_count > 1 ? " in one process" : "");
}

/* The paths that grew may add up to more, if others shrank. */
static const char *describe_growth(struct arena *arena, const struct heap *heap)
{
    uint64_t now = heap->counts.live_bytes, before = heap->earlier_live_bytes;
    if (!heap->knows_growth)
        return "";
    return arena_print(arena, ", %s %s than at the snapshot",
                       format_size(now < before ? before - now : now - before).text,
                       now < before ? "less" : "more");
}

const char *describe_heap(struct arena *arena, const struct heap *heap, const struct run *runs)
{
    const char *title = heap->is_declared ? arena_print(arena, "Heap %s", heap->name) : "Heap";
    if (heap->observation == HEAP_UNOBSERVED)
        return arena_print(arena, "%s: unknown, as the allocator could not be observed", title);
    bool is_unfinished = false;
    for (const struct run *run = runs; run; run = run->next)
        is_unfinished |= run->ending != RUN_EXITED;
    return arena_print(arena, "%s: %s, peak %s, %s %s%s", title, describe_allocations(arena, heap),
                       describe_peak(arena, heap), describe_live(arena, heap),
                       is_unfinished ? "live" : "not freed", describe_growth(arena, heap));
}

static void add_counts(struct grid *grid, uint64_t blocks, uint64_t bytes)
{
    grid_add_text(grid, blocks == HEAP_UNKNOWN ? "-" : format_count(blocks).text);
    grid_add_text(grid, bytes == HEAP_UNKNOWN ? "-" : format_size(bytes).text);
}

static bool is_used(const struct heap_counts *class)
{
    return class->allocations || class->live_blocks;
}

static void print_classes(FILE *out, size_t width, const struct heap *heap)
{
    static const struct grid_column columns[] = {
        {"  size up to", false, 0}, {"allocations", false, 0}, {"bytes", false, 0},
        {"a second", false, 3},     {"live blocks", false, 1}, {"live bytes", false, 0},
        {"most blocks", false, 2},  {"most bytes", false, 0},
    };
    SCOPED(grid_deinit) struct grid grid;
    grid_init(&grid, columns, COUNT_OF(columns));
    for (uint32_t i = 0; i < HEAP_SIZE_CLASSES; i++) {
        const struct heap_counts *class = &heap->classes[i];
        if (!is_used(class))
            continue;
        grid_add_text(&grid,
                      heap_class_most(i) == HEAP_UNKNOWN ? "any" : format_size(heap_class_most(i)).text);
        add_counts(&grid, class->allocations, class->bytes);
        grid_add_text(&grid, describe_rate(&grid.arena, heap, class->allocations));
        add_counts(&grid, class->live_blocks, class->live_bytes);
        add_counts(&grid, class->greatest_blocks, class->greatest_bytes);
    }
    if (is_used(&heap->counts))
        grid_print(&grid, out, width);
}

static const char *describe_greatest(struct arena *arena, const struct heap *heap)
{
    const char *words = arena_print(arena, "peak %s", describe_peak(arena, heap));
    if (heap->peak_ns != HEAP_UNKNOWN)
        words =
            arena_print(arena, "%s, %s after the start", words, format_duration((double)heap->peak_ns).text);
    uint64_t blocks = heap->counts.greatest_blocks;
    if (blocks == HEAP_UNKNOWN)
        return words;
    if (heap->losses.untracked_blocks || heap->observation != HEAP_OBSERVED)
        return arena_print(arena, "%s; %s recorded block%s at once", words, format_count(blocks).text,
                           plural(blocks));
    return arena_print(arena, "%s; at most %s block%s", words, format_count(blocks).text, plural(blocks));
}

void print_heap(FILE *out, size_t columns, size_t indent, const struct heap *heap)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    bool is_known = heap->observation != HEAP_UNOBSERVED;
    const char *origin = heap->is_declared ? ", declared by the program"
                         : heap->allocator ? arena_print(&arena, ", in %s", heap->allocator)
                                           : "";
    print_wrapped(out, columns, indent + 2, "%-*s%s%s%s", (int)indent, "Heap", heap->name, origin,
                  heap->run_count > 1 ? arena_print(&arena, ", over %u runs", heap->run_count) : "");
    const char *lines[] = {
        heap->obstacle
            ? arena_print(&arena, "%s observed: %s", is_known ? "only partly" : "not", heap->obstacle)
            : NULL,
        is_known ? describe_allocations(&arena, heap) : NULL,
        is_known ? arena_print(&arena, "%s live", describe_live(&arena, heap)) : NULL,
        is_known ? describe_greatest(&arena, heap) : NULL,
        is_known && heap->is_late ? "without the blocks from before the trace began" : NULL,
        heap->steps_are_cut ? "the record of live bytes over time ends early, for lack of room" : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (lines[i])
            print_wrapped(out, columns, indent + 4, "%*s  %s", (int)indent, "", lines[i]);
    for (const struct loss *loss = losses; loss < losses + COUNT_OF(losses); loss++)
        if (count_loss(heap, loss))
            print_wrapped(out, columns, indent + 4, "%*s  %s: %s", (int)indent, "", loss->phrase,
                          format_count(count_loss(heap, loss)).text);
    print_classes(out, columns, heap);
}

static json_t *number(bool known, uint64_t value)
{
    return integer(known && value != HEAP_UNKNOWN, value);
}

static void put_counts(json_t *object, const struct heap *heap, const struct heap_counts *counts)
{
    bool known = heap->observation != HEAP_UNOBSERVED;
    put(object, "allocations", number(known, counts->allocations));
    put(object, "allocations_per_second",
        real(known && heap->recorded_ns, rate_of(heap, counts->allocations)));
    put(object, "bytes", number(known, counts->bytes));
    put(object, "live_blocks", number(known, counts->live_blocks));
    put(object, "live_bytes", number(known, counts->live_bytes));
    put(object, "greatest_blocks", number(known, counts->greatest_blocks));
    put(object, "greatest_bytes", number(known, counts->greatest_bytes));
}

static json_t *classes_to_json(const struct heap *heap)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < HEAP_SIZE_CLASSES; i++) {
        if (!is_used(&heap->classes[i]))
            continue;
        json_t *object = append(array, json_object());
        put(object, "least_size", number(true, heap_class_least(i)));
        put(object, "greatest_size", number(true, heap_class_most(i)));
        put_counts(object, heap, &heap->classes[i]);
    }
    return array;
}

json_t *heaps_to_json(const struct heap *heaps)
{
    json_t *array = json_array();
    for (const struct heap *heap = heaps; heap; heap = heap->next) {
        bool known = heap->observation != HEAP_UNOBSERVED;
        json_t *object = append(array, json_object());
        put(object, "name", text(heap->name));
        put(object, "declared", json_boolean(heap->is_declared));
        put(object, "on_paths", json_boolean(heap->is_on_paths));
        put(object, "observed", text(heap_observation_names[heap->observation]));
        put(object, "obstacle", text(heap->obstacle));
        put(object, "allocator", text(heap->allocator));
        put(object, "late", json_boolean(heap->is_late));
        put_counts(object, heap, &heap->counts);
        put(object, "peak_ns", number(known, heap->peak_ns));
        for (const struct loss *loss = losses; loss < losses + COUNT_OF(losses); loss++)
            put(object, loss->key, number(known, count_loss(heap, loss)));
        put(object, "size_classes", known ? classes_to_json(heap) : json_null());
    }
    return array;
}
