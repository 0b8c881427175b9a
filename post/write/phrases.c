#include "post/write/phrases.h"

#include "post/support/text.h"

const char *describe_runs(struct arena *arena, const struct run *runs)
{
    size_t others = (size_t)count_merged_runs(runs) - 1;
    return others ? arena_print(arena, "%s and %zu more run%s", run_title(runs), others, plural(others))
                  : run_title(runs);
}

const char *describe_source(struct arena *arena, const struct frame *frame, bool with_folder)
{
    if (!frame->file)
        return frame->module;
    const char *file = with_folder ? frame->file : base_name(frame->file);
    return frame->line ? arena_print(arena, "%s:%u", file, frame->line) : file;
}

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
    bool rate_would_help = true;
    for (const struct run *run = profile_timed_runs(view->profile); run; run = run->next)
        rate_would_help &= run->sampling.timer_threads == 0 && !run->is_imported;
    return arena_print(arena, "A run about %s times as long%s would settle those of 1%% or more.",
                       format_count(longer).text, rate_would_help ? ", or a higher IFLAME_SAMPLE," : "");
}

const char *describe_join(struct arena *arena, const struct times_source *source)
{
    uint64_t all_ns = times_on_paths_ns(source);
    if (all_ns == 0)
        return "none of them is on a path";
    const char *text =
        arena_print(arena, "%s matched to counted paths", format_share(source->matched_ns, all_ns).text);
    if (source->guessed_ns)
        text = arena_print(arena, "%s, %s from incomplete stacks put on the likeliest path", text,
                           format_share(source->guessed_ns, all_ns).text);
    if (source->unmatched_ns)
        text = arena_print(arena, "%s, %s under [unmatched]", text,
                           format_share(source->unmatched_ns, all_ns).text);
    return text;
}

const char *describe_whole(struct arena *arena, const struct view *view)
{
    const struct weight *weight = view->settings.weight;
    const struct place *all = &view->places[ROOT_NODE];
    if (weight->unit != UNIT_NANOSECONDS)
        return describe_weight(arena, weight, all->total_weight);

    bool is_wall = weight->metric == METRIC_SELF_NS;
    bool estimated = all->estimated && (is_wall || weight->metric == METRIC_CPU_NS || view_is_range(view));
    const char *whole =
        arena_print(arena, "%s%s", inexact_signs(view_is_open_ended(view, weight->metric), estimated),
                    format_duration((double)all->total_weight).text);
    if (!is_wall)
        whole = arena_print(arena, "%s of %s", whole, weight->meaning);
    else if (view_shows_wait(view, METRIC_BLOCKED_NS) || view_shows_wait(view, METRIC_PREEMPTED_NS))
        whole = arena_print(arena, "%s (%s)", whole, describe_split(arena, &view->sums));
    return view->summary.thread_count > 1 ? arena_print(arena, "%s, summed over threads", whole) : whole;
}
