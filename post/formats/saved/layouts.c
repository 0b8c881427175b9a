#include "post/formats/saved/layouts.h"

#include "post/formats/saved/format.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"

#include <math.h>
#include <stddef.h>

const char *const saved_metric_names[] = {
    [METRIC_CALLS] = "calls",
    [METRIC_RETURNS] = "returns",
    [METRIC_JUMPS] = "jumps",
    [METRIC_OPEN] = "open",
    [METRIC_UNDECIDED] = "undecided",
    [METRIC_FOLDED] = "folded",
    [METRIC_LIBRARY_CALLS] = "library_calls",
    [METRIC_SELF_NS] = "self_ns",
    [METRIC_CPU_NS] = "cpu_ns",
    [METRIC_BLOCKED_NS] = "blocked_ns",
    [METRIC_PREEMPTED_NS] = "preempted_ns",
    [METRIC_SAMPLES] = "samples",
    [METRIC_SAMPLE_US] = "sample_us",
    [METRIC_SAMPLE_US_SQUARED] = "sample_us_squared",
    [METRIC_AMOUNT] = "amount",
    [METRIC_ALLOC_BYTES] = "alloc_bytes",
    [METRIC_ALLOC_COUNT] = "alloc_count",
    [METRIC_LEAKED_BYTES] = "leaked_bytes",
    [METRIC_PEAK_BYTES] = "peak_bytes",
    [METRIC_CONTENTION_NS] = "contention_ns",
};
_Static_assert(METRIC_COUNT == 20, "give a new metric a name here");

enum field_type { TYPE_NONE, TYPE_TEXT, TYPE_FLAG, TYPE_32_BITS, TYPE_64_BITS, TYPE_REAL };

/* What becomes of a field when runs or threads are merged. */
enum merging {
    SHARED, /* kept if all agree */
    KEY,    /* objects that differ in it are not merged */
    FIRST,
    SUM,
    MOST,
};

struct layout_field {
    size_t offset;
    enum field_type type;
    enum merging merging;
    uint64_t greatest; /* a greater value reads as 0; 0 for any that fits */
};

#define TYPE_OF(value)                                                                                       \
    _Generic(value,                                                                                          \
        const char *: TYPE_TEXT,                                                                             \
        bool: TYPE_FLAG,                                                                                     \
        double: TYPE_REAL,                                                                                   \
        default: sizeof(value) == sizeof(uint32_t) ? TYPE_32_BITS : TYPE_64_BITS)
#define FIELD(owner, member, ...)                                                                            \
    {                                                                                                        \
        offsetof(struct owner, member), TYPE_OF(((struct owner *)0)->member), .merging = __VA_ARGS__         \
    }

static const struct layout_field frame_fields[] = {
    [1] = FIELD(saved_frame, frame.id, KEY),
    [2] = FIELD(saved_frame, frame.kind, KEY),
    [3] = FIELD(saved_frame, frame.name, KEY),
    [4] = FIELD(saved_frame, frame.full_name, KEY),
    [5] = FIELD(saved_frame, frame.module, KEY),
    [6] = FIELD(saved_frame, shared_module, KEY),
    [7] = FIELD(saved_frame, frame.file, KEY),
    [8] = FIELD(saved_frame, shared_file, KEY),
    [9] = FIELD(saved_frame, frame.line, KEY),
    [10] = FIELD(saved_frame, function, KEY),
    [11] = FIELD(saved_frame, symbol.linkage_name, KEY),
    [12] = FIELD(saved_frame, symbol.source_name, KEY),
    [13] = FIELD(saved_frame, symbol.address, KEY),
    [14] = FIELD(saved_frame, symbol.module_build, KEY),
    [15] = FIELD(saved_frame, symbol.column, KEY),
    [16] = FIELD(saved_frame, symbol.is_local, KEY),
    [17] = FIELD(saved_frame, symbol.lacks_linkage_name, KEY),
    [18] = FIELD(saved_frame, symbol.is_inlined, KEY),
    [19] = FIELD(saved_frame, symbol.is_counted, KEY),
    [20] = FIELD(saved_frame, is_in_executable, KEY),
};

static const struct layout_field notice_fields[] = {
    [1] = FIELD(saved_notice, notice.kind, KEY, .greatest = NOTICE_HINT),
    [2] = FIELD(saved_notice, notice.text, KEY),
    [3] = FIELD(saved_notice, family, KEY),
};

/* Numbers 11 and 59 to 61 are those of command_fields. */
static const struct layout_field run_fields[] = {
    [1] = FIELD(run, saved.origin, FIRST),
    [2] = FIELD(run, saved.selection, KEY),
    [3] = FIELD(run, saved.raw_times, KEY),
    [4] = FIELD(run, saved.merged_runs, SUM, .greatest = UINT32_MAX),
    [5] = FIELD(run, saved.merged_starts, SUM, .greatest = UINT32_MAX),
    [6] = FIELD(run, is_imported, KEY),
    [7] = FIELD(run, unit.name, KEY),
    [8] = FIELD(run, unit.is_bytes, KEY),
    [9] = FIELD(run, unit.decimals, KEY, .greatest = 18),
    [10] = FIELD(run, has_line_frames, MOST),
    [12] = FIELD(run, host, SHARED),
    [13] = FIELD(run, compiler, SHARED),
    [14] = FIELD(run, cpu, SHARED),
    [15] = FIELD(run, cpu_count, SHARED),
    [16] = FIELD(run, knows_load, MOST),
    [17] = FIELD(run, load, MOST),
    [18] = FIELD(run, has_rank, SHARED),
    [19] = FIELD(run, rank, SHARED),
    [20] = FIELD(run, rank_count, SHARED),
    [21] = FIELD(run, job, SHARED),
    [22] = FIELD(run, pid, FIRST),
    [23] = FIELD(run, parent_pid, FIRST),
    [24] = FIELD(run, forked, FIRST),
    [25] = FIELD(run, start_unix_ns, FIRST),
    [26] = FIELD(run, start_monotonic_ns, FIRST),
    [27] = FIELD(run, duration_ns, SUM),
    [28] = FIELD(run, since, SHARED),
    [29] = FIELD(run, since_ns, SHARED),
    [30] = FIELD(run, ending, SHARED, .greatest = RUN_DIED),
    [31] = FIELD(run, paused_ns, SUM),
    [32] = FIELD(run, is_paused, SHARED),
    [33] = FIELD(run, threads_left_out, SUM),
    [34] = FIELD(run, timing, KEY, .greatest = RUN_TIMING_OFF),
    [35] = FIELD(run, clock, SHARED),
    [36] = FIELD(run, counted_cost_ns, SHARED),
    [37] = FIELD(run, timed_cost_ns, SHARED),
    [38] = FIELD(run, knows_overhead, MOST),
    [39] = FIELD(run, overhead_ns, SUM),
    [40] = FIELD(run, sampling.hz, KEY),
    [41] = FIELD(run, sampling.without_hooks, KEY),
    [42] = FIELD(run, sampling.unwind, SHARED),
    [43] = FIELD(run, sampling.perf_threads, SUM),
    [44] = FIELD(run, sampling.timer_threads, SUM),
    [45] = FIELD(run, sampling.perf_refusal, SHARED),
    [46] = FIELD(run, sampling.samples, SUM),
    [47] = FIELD(run, sampling.profiler_samples, SUM),
    [48] = FIELD(run, sampling.profiler_ns, SUM),
    [49] = FIELD(run, sampling.outside_samples, SUM),
    [50] = FIELD(run, sampling.lost_samples, SUM),
    [51] = FIELD(run, sampling.wait_precision_ns, MOST),
    [52] = FIELD(run, sampling.unplaced_wait_ns, SUM),
    [53] = FIELD(run, budget, SHARED),
    [54] = FIELD(run, truncated_calls, SUM),
    [55] = FIELD(run, lost_calls, SUM),
    [56] = FIELD(run, saved.preemption_by_samples, MOST),
    [57] = FIELD(run, saved.merged_jobs, SUM, .greatest = UINT32_MAX),
    [58] = FIELD(run, default_metrics, SHARED), /* as a mask of the file's columns */
    [62] = FIELD(run, lost_children, MOST),
    [63] = FIELD(run, counts_inline, SHARED),
    [64] = FIELD(run, end_unknown, MOST),
    [65] = FIELD(run, sampling.cpu_ns, SUM),
    [66] = FIELD(run, sampling.unplaced_cpu_ns, SUM),
    [67] = FIELD(run, history.grain_ns, SHARED),
    [68] = FIELD(run, history.lost_ns, SUM),
    [69] = FIELD(run, history.offset_ns, SHARED),
    [70] = FIELD(run, history.is_range, KEY),
};

/* These are in the same record, so run_fields must not use their numbers. */
static const struct layout_field command_fields[] = {
    [11] = FIELD(saved_command, line, KEY),
    [59] = FIELD(saved_command, program, KEY),
    [60] = FIELD(saved_command, name, KEY),
    [61] = FIELD(saved_command, stand_in_scope, KEY),
};

static const struct layout_field label_fields[] = {
    [1] = FIELD(label, key, KEY),
    [2] = FIELD(label, value, KEY),
};

static const struct layout_field module_fields[] = {
    [1] = FIELD(run_module, path, KEY),
    [2] = FIELD(run_module, build_id, KEY),
    [3] = FIELD(run_module, problem, KEY),
    [4] = FIELD(run_module, is_main, KEY),
};

static const struct layout_field thread_fields[] = {
    [1] = FIELD(thread, name, KEY),         [2] = FIELD(thread, heading, KEY),
    [3] = FIELD(thread, is_unknown, KEY),   [4] = FIELD(thread, tid, FIRST),
    [5] = FIELD(thread, thread_count, SUM), [6] = FIELD(thread, sample_ns, MOST),
    [7] = FIELD(thread, team_number, KEY),
};

static const struct layout_field timeline_fields[] = {
    [1] = FIELD(timeline, start_ns, KEY),           [2] = FIELD(timeline, end_ns, KEY),
    [3] = FIELD(timeline, recorded, KEY),           [4] = FIELD(timeline, complete_from_ns, KEY),
    [5] = FIELD(timeline, overwritten_events, KEY), [6] = FIELD(timeline, dropped_events, KEY),
    [7] = FIELD(timeline, untimed_calls, KEY),
};

/* Heaps are merged by heaps_merge(). */
static const struct layout_field heap_fields[] = {
    [1] = FIELD(heap, name, KEY),
    [2] = FIELD(heap, is_declared, KEY),
    [3] = FIELD(heap, is_on_paths, KEY),
    [4] = FIELD(heap, is_late, KEY),
    [5] = FIELD(heap, observation, KEY),
    [6] = FIELD(heap, allocator, KEY),
    [7] = FIELD(heap, obstacle, KEY),
    [8] = FIELD(heap, remedy, KEY),
    [9] = FIELD(heap, counts.allocations, KEY),
    [10] = FIELD(heap, counts.bytes, KEY),
    [11] = FIELD(heap, counts.live_blocks, KEY),
    [12] = FIELD(heap, counts.live_bytes, KEY),
    [13] = FIELD(heap, counts.greatest_blocks, KEY),
    [14] = FIELD(heap, counts.greatest_bytes, KEY),
    [15] = FIELD(heap, losses.untracked_blocks, KEY),
    [16] = FIELD(heap, losses.untracked_bytes, KEY),
    [17] = FIELD(heap, losses.paused_allocations, KEY),
    [18] = FIELD(heap, losses.unknown_frees, KEY),
    [19] = FIELD(heap, losses.missed_frees, KEY),
    [20] = FIELD(heap, peak_ns, KEY),
    [21] = FIELD(heap, recorded_ns, KEY),
    [22] = FIELD(heap, run_count, KEY),
    [23] = FIELD(heap, steps_are_cut, KEY),
};

static const struct layout_field heap_counts_fields[] = {
    [1] = FIELD(heap_counts, allocations, KEY),     [2] = FIELD(heap_counts, bytes, KEY),
    [3] = FIELD(heap_counts, live_blocks, KEY),     [4] = FIELD(heap_counts, live_bytes, KEY),
    [5] = FIELD(heap_counts, greatest_blocks, KEY), [6] = FIELD(heap_counts, greatest_bytes, KEY),
};

const struct layout frame_layout = {frame_fields, COUNT_OF(frame_fields)};
const struct layout notice_layout = {notice_fields, COUNT_OF(notice_fields)};
const struct layout run_layout = {run_fields, COUNT_OF(run_fields)};
const struct layout command_layout = {command_fields, COUNT_OF(command_fields)};
const struct layout label_layout = {label_fields, COUNT_OF(label_fields)};
const struct layout module_layout = {module_fields, COUNT_OF(module_fields)};
const struct layout thread_layout = {thread_fields, COUNT_OF(thread_fields)};
const struct layout timeline_layout = {timeline_fields, COUNT_OF(timeline_fields)};
const struct layout heap_layout = {heap_fields, COUNT_OF(heap_fields)};
const struct layout heap_counts_layout = {heap_counts_fields, COUNT_OF(heap_counts_fields)};

static const char *get_text(const struct layout_field *field, const void *object)
{
    return field->type == TYPE_TEXT ? *(const char *const *)((const char *)object + field->offset) : NULL;
}

static void set_text(const struct layout_field *field, void *object, const char *text)
{
    *(const char **)((char *)object + field->offset) = text;
}

/* A real number is its IEEE 754 bits, which sort as it does since it is never negative. */
static uint64_t get_number(const struct layout_field *field, const void *object)
{
    const char *at = (const char *)object + field->offset;
    uint32_t narrow = 0;
    uint64_t wide = 0;
    if (field->type == TYPE_FLAG)
        return *(const bool *)at;
    if (field->type == TYPE_32_BITS)
        memcpy(&narrow, at, sizeof(narrow));
    if (field->type == TYPE_64_BITS || field->type == TYPE_REAL)
        memcpy(&wide, at, sizeof(wide));
    return wide | narrow;
}

static void set_number(const struct layout_field *field, void *object, uint64_t number)
{
    char *at = (char *)object + field->offset;
    double real;
    memcpy(&real, &number, sizeof(real));
    if (field->greatest && number > field->greatest)
        number = 0;
    if (field->type == TYPE_FLAG)
        *(bool *)at = number != 0;
    else if (field->type == TYPE_32_BITS)
        memcpy(at, &(uint32_t){(uint32_t)least_number(number, UINT32_MAX)}, sizeof(uint32_t));
    else if (field->type == TYPE_64_BITS)
        memcpy(at, &number, sizeof(number));
    else if (field->type == TYPE_REAL)
        *(double *)at = isfinite(real) && real > 0 ? real : 0;
}

void pack_fields(struct packer *packer, const struct layout *layout, const void *object)
{
    for (size_t i = 0; i < layout->count; i++) {
        const char *text = get_text(&layout->fields[i], object);
        uint64_t number = get_number(&layout->fields[i], object);
        if (!text && !number)
            continue;
        pack_number(packer, 2 * i + (text != NULL));
        if (text)
            pack_text(packer, text);
        else
            pack_number(packer, number);
    }
}

void unpack_fields(struct unpacker *unpacker, const struct layout *layout, void *object, struct arena *arena)
{
    while (unpacker->cursor.left > 0) {
        uint64_t key = unpack_number(unpacker);
        const char *text = key % 2 ? unpack_text(unpacker) : NULL;
        uint64_t number = text ? 0 : unpack_number(unpacker);
        const struct layout_field *field = key / 2 < layout->count ? &layout->fields[key / 2] : NULL;
        if (!field || field->type == TYPE_NONE ||
            !unpack_require(unpacker, !text == (field->type != TYPE_TEXT)))
            continue;
        if (text)
            set_text(field, object, arena ? arena_copy(arena, text) : text);
        else
            set_number(field, object, number);
    }
}

static uint64_t merge_numbers(enum merging merging, uint64_t first, uint64_t other)
{
    if (merging == SUM)
        return saturating_add(first, other);
    if (merging == MOST)
        return greatest_number(first, other);
    return merging != SHARED || first == other ? first : 0;
}

void merge_fields(const struct layout *layout, void *into, const void *from)
{
    for (const struct layout_field *field = layout->fields; field < layout->fields + layout->count; field++) {
        const char *text = get_text(field, into);
        const char *other = get_text(field, from);
        if (field->type != TYPE_TEXT)
            set_number(field, into,
                       merge_numbers(field->merging, get_number(field, into), get_number(field, from)));
        else if (field->merging == SHARED && text && (!other || strcmp(text, other) != 0))
            set_text(field, into, NULL);
    }
}

uint64_t hash_key_fields(const struct layout *layout, const void *object, uint64_t seed)
{
    for (const struct layout_field *field = layout->fields; field < layout->fields + layout->count; field++) {
        if (field->merging != KEY)
            continue;
        const char *text = get_text(field, object);
        uint64_t number = get_number(field, object);
        seed = text ? hash_text(text, seed) : hash_number(number, seed);
    }
    return seed;
}
