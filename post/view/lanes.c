#include "post/view/lanes.h"

#include "post/support/numbers.h"

#include <string.h>

static bool shares_clock(const struct run *one, const struct run *other)
{
    return one->start_monotonic_ns && other->start_monotonic_ns && one->host && other->host &&
           strcmp(one->host, other->host) == 0;
}

static uint64_t axis_origin_ns(const struct profile *profile)
{
    uint64_t earliest_ns = UINT64_MAX;
    for (const struct run *run = profile->runs; run; run = run->next)
        if (shares_clock(run, profile->runs) && run->start_monotonic_ns < earliest_ns)
            earliest_ns = run->start_monotonic_ns;
    return earliest_ns;
}

static uint64_t offset_of_run(const struct run *run, const struct profile *profile, uint64_t origin_ns)
{
    return shares_clock(run, profile->runs) ? run->start_monotonic_ns - origin_ns : 0;
}

void timeline_gaps_add(struct timeline_gaps *gaps, const struct timeline *timeline, uint64_t offset_ns)
{
    saturating_add_to(&gaps->overwritten_events, timeline->overwritten_events);
    saturating_add_to(&gaps->dropped_events, timeline->dropped_events);
    saturating_add_to(&gaps->untimed_calls, timeline->untimed_calls);
    if (timeline->overwritten_events)
        gaps->complete_from_ns =
            greatest_number(gaps->complete_from_ns, saturating_add(offset_ns, timeline->complete_from_ns));
}

struct lanes list_lanes(const struct profile *profile)
{
    uint64_t origin_ns = axis_origin_ns(profile);
    struct lanes lanes = {0};
    FOR_EACH_THREAD (run, thread, profile->runs) {
        if (!thread->timeline || !thread_selected_sums(thread, NULL))
            continue;
        APPEND(&lanes, (struct lane){run, thread, offset_of_run(run, profile, origin_ns)});
    }
    return lanes;
}
