#include "post/model/metric_names.h"

const struct metric_name metric_names[METRIC_NAME_COUNT] = {
    {METRIC_CALLS, "calls", "count"},
    {METRIC_SELF_NS, "time", "nanoseconds"},
    {METRIC_CPU_NS, "cpu", "nanoseconds"},
    {METRIC_BLOCKED_NS, "blocked", "nanoseconds"},
    {METRIC_PREEMPTED_NS, "preempted", "nanoseconds"},
    {METRIC_SAMPLES, "samples", "count"},
    {METRIC_AMOUNT, NULL, NULL},
    {METRIC_ALLOC_COUNT, "alloc_objects", "count"},
    {METRIC_ALLOC_BYTES, "alloc_space", "bytes"},
    {METRIC_LEAKED_BYTES, "inuse_space", "bytes"},
    {METRIC_PEAK_BYTES, "peak_space", "bytes"},
    {METRIC_FOLDED, "folded_calls", "count"},
};
