#include "post/write/phrases.h"

#include "post/support/numbers.h"

const char *describe_split(struct arena *arena, const struct measures *measures)
{
    static const struct {
        enum metric metric;
        const char *word;
    } parts[] = {
        {METRIC_CPU_NS, "running"}, {METRIC_BLOCKED_NS, "blocked"}, {METRIC_PREEMPTED_NS, "preempted"}};

    const char *list = NULL;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct number time = format_duration((double)measures->values[parts[i].metric]);
        if (measures_know(measures, parts[i].metric))
            list = arena_join(arena, list, ", ", arena_print(arena, "%s %s", time.text, parts[i].word));
    }
    return list;
}

const char *describe_longer_run(struct arena *arena, const struct view *view, unsigned longer)
{
    bool rate_would_help = view->profile->runs != NULL;
    for (const struct run *run = view->profile->runs; run; run = run->next)
        rate_would_help &= run->sampling.timer_threads == 0;
    return arena_print(arena, "A run about %s times as long%s would settle those of 1%% or more.",
                       format_count(longer).text, rate_would_help ? ", or a higher IFLAME_SAMPLE," : "");
}
