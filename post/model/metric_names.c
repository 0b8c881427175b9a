#include "post/model/metric_names.h"

const struct metric_name metric_names[METRIC_NAME_COUNT] = {
    {METRIC_CALLS, "calls", "count", 0},
    {METRIC_SELF_NS, "time", "nanoseconds", 0},
    {METRIC_CPU_NS, "cpu", "nanoseconds", 0},
    {METRIC_BLOCKED_NS, "blocked", "nanoseconds", 0},
    {METRIC_PREEMPTED_NS, "preempted", "nanoseconds", 0},
    {METRIC_SAMPLES, "samples", "count", 0},
    {METRIC_AMOUNT, NULL, NULL, 0},
    {METRIC_ALLOC_COUNT, "alloc_objects", "count", 0},
    {METRIC_ALLOC_BYTES, "alloc_space", "bytes", 0},
    {METRIC_LEAKED_BYTES, "inuse_space", "bytes", 0},
    {METRIC_PEAK_BYTES, "peak_space", "bytes", 0},
    {METRIC_FOLDED, "folded_calls", "count", 0},
};
