#include "post/model/paths/metric_names.h"

const struct metric_column metric_names[METRIC_NAME_COUNT] = {
    {METRIC_CALLS, 0, "calls", "count"},
    {METRIC_SELF_NS, 0, "time", "nanoseconds"},
    {METRIC_CPU_NS, 0, "cpu", "nanoseconds"},
    {METRIC_BLOCKED_NS, 0, "blocked", "nanoseconds"},
    {METRIC_PREEMPTED_NS, 0, "preempted", "nanoseconds"},
    {METRIC_SAMPLES, 0, "samples", "count"},
    {METRIC_AMOUNT, 0, NULL, NULL},
    {METRIC_ALLOC_COUNT, 0, "alloc_objects", "count"},
    {METRIC_ALLOC_BYTES, 0, "alloc_space", "bytes"},
    {METRIC_LEAKED_BYTES, 0, "inuse_space", "bytes"},
    {METRIC_PEAK_BYTES, 0, "peak_space", "bytes"},
    {METRIC_CONTENTION_NS, 0, "contention", "nanoseconds"},
    {METRIC_FOLDED, 0, "folded_calls", "count"},
    {METRIC_LIBRARY_CALLS, 0, "library_calls", "count"},
};
