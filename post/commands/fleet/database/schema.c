#include "post/commands/fleet/database/schema.h"

#include "post/commands/fleet/influx/syntax.h"
#include "post/support/hash.h"
#include "post/support/text.h"

#include <endian.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define MOVED_PREFIX "tag_"

enum { FIRST_MARK_BIT = 32 };

/* The peak is not here, since the peaks of two periods or processes do not add up to one. */
const struct path_field path_fields[] = {
    {"calls", METRIC_CALLS, false},
    {"returns", METRIC_RETURNS, false},
    {"jumps", METRIC_JUMPS, false},
    {"open_calls", METRIC_OPEN, true},
    {"folded_calls", METRIC_FOLDED, false},
    {"self_ns", METRIC_SELF_NS, false},
    {"cpu_ns", METRIC_CPU_NS, false},
    {"blocked_ns", METRIC_BLOCKED_NS, false},
    {"preempted_ns", METRIC_PREEMPTED_NS, false},
    {"samples", METRIC_SAMPLES, false},
    {"alloc_bytes", METRIC_ALLOC_BYTES, false},
    {"alloc_count", METRIC_ALLOC_COUNT, false},
    {"leaked_bytes", METRIC_LEAKED_BYTES, true},
    {"undecided_calls", METRIC_UNDECIDED, true},
    {"library_calls", METRIC_LIBRARY_CALLS, false},
};

const struct run_field run_fields[] = {
    {"duration_ns", offsetof(struct run, duration_ns)},
    {"paused_ns", offsetof(struct run, paused_ns)},
    {"overhead_ns", offsetof(struct run, overhead_ns)},
    {"truncated_calls", offsetof(struct run, truncated_calls)},
    {"lost_calls", offsetof(struct run, lost_calls)},
    {"placed_samples", offsetof(struct run, sampling.samples)},
    {"profiler_samples", offsetof(struct run, sampling.profiler_samples)},
    {"profiler_ns", offsetof(struct run, sampling.profiler_ns)},
    {"outside_samples", offsetof(struct run, sampling.outside_samples)},
    {"lost_samples", offsetof(struct run, sampling.lost_samples)},
    {"unplaced_wait_ns", offsetof(struct run, sampling.unplaced_wait_ns)},
};

/* The other marks are about durations, which are not stored. */
static const enum mark stored_marks[] = {MARK_SELF_ESTIMATED, MARK_TOTAL_ESTIMATED, MARK_PARTLY_TIMED,
                                         MARK_SELF_SAMPLED,   MARK_TOTAL_SAMPLED,   MARK_UNINSTRUMENTED,
                                         MARK_LAST_SEEN};

uint64_t path_hash(uint64_t parent_path, uint64_t frame_id)
{
    const uint64_t portable[] = {htole64(parent_path), htole64(frame_id)};
    return hash_bytes(portable, sizeof(portable), 0);
}

bool parse_id(const char *text, uint64_t *id)
{
    enum { ID_DIGITS = 16 };
    *id = strtoull(text, NULL, 16);
    return strspn(text, "0123456789abcdef") == ID_DIGITS && !text[ID_DIGITS];
}

uint64_t traits_of(const struct measures *measures)
{
    uint64_t traits = 0;
    for (size_t i = 0; i < PATH_FIELD_COUNT; i++)
        traits |= (uint64_t)measures_know(measures, path_fields[i].metric) << i;
    for (size_t i = 0; i < COUNT_OF(stored_marks); i++)
        traits |= (uint64_t)((measures->marks & stored_marks[i]) != 0) << (FIRST_MARK_BIT + i);
    return traits;
}

void traits_apply(uint64_t traits, struct measures *measures)
{
    for (size_t i = 0; i < PATH_FIELD_COUNT; i++)
        if (traits >> i & 1)
            measures_record(measures, path_fields[i].metric, 0);
    for (size_t i = 0; i < COUNT_OF(stored_marks); i++)
        if (traits >> (FIRST_MARK_BIT + i) & 1)
            measures->marks |= (uint16_t)stored_marks[i];
}

static bool is_reserved(const char *key)
{
    static const char ours[] = "@(path|parent|frame|tagset|process_key|traits|_*|frame_*|push_*|" MOVED_PREFIX
                               "*|" CHECKPOINT_PREFIX "*)";
    /* InfluxQL knows its own column in any case of letters. */
    bool reserved = !*key || strcasecmp(key, "time") == 0 || fnmatch(ours, key, FNM_EXTMATCH) == 0;
    for (size_t i = 0; i < PATH_FIELD_COUNT; i++)
        reserved |= strcmp(key, path_fields[i].name) == 0;
    for (size_t i = 0; i < RUN_FIELD_COUNT; i++)
        reserved |= strcmp(key, run_fields[i].name) == 0;
    return reserved;
}

const char *stored_tag_key(struct arena *arena, const char *key)
{
    return arena_print(arena, "%s%s", is_reserved(key) ? MOVED_PREFIX : "", influx_encode(arena, key));
}

const char *shown_tag_key(struct arena *arena, const char *stored)
{
    if (starts_with(stored, MOVED_PREFIX))
        return influx_decode(arena, stored + strlen(MOVED_PREFIX));
    return is_reserved(stored) ? NULL : influx_decode(arena, stored);
}
