#include "post/commands/report/subjects.h"

#include "post/read/uncounted.h"
#include "post/support/text.h"
#include "post/view/subject.h"

/* As find_subject(), with the reason why the function was not recorded before the similar names. */
static bool *find_or_explain(struct profile *profile, const struct view *view, const char *option,
                             const char *wanted, struct error *error)
{
    bool *is_wanted = find_subject(view, option, wanted, error);
    if (is_wanted)
        return is_wanted;
    struct arena *arena = &profile->arena;
    const char *remedy = explain_uncounted(arena, view, wanted, NULL);
    if (error->remedy)
        remedy = arena_join(arena, remedy, " ", arena_copy(arena, error->remedy));
    fail(error, remedy ? remedy : "The table lists the functions that were recorded.", "%s",
         arena_copy(arena, error->cause));
    return NULL;
}

/* Returns NULL if any of the wanted functions counts its own calls. */
static const char *explain_wanted(struct profile *profile, const struct view *view, const bool *is_wanted)
{
    const struct frame *frame = NULL;
    for (uint32_t i = 1; i < view->node_count; i++) {
        const struct measures *measures = &view->nodes[i].measures;
        if (!is_wanted[view->nodes[i].frame] || !frame_is_function(view_frame(view, i)))
            continue;
        if (measures_counted_by_itself(measures))
            return NULL;
        frame = view_frame(view, i);
    }
    return frame ? explain_uncounted(&profile->arena, view, frame->name, frame) : NULL;
}

bool check_subject(struct report *report, const char **why_uncounted, struct error *error)
{
    const struct options *options = report->options;
    struct profile *profile = report->profile;
    if (!options->write.function)
        return true;
    const char *option = arena_print(&profile->arena, "--%s", options->writer->name);
    SCOPED_FREE bool *is_wanted =
        find_or_explain(profile, &report->view, option, options->write.function, error);
    if (is_wanted)
        *why_uncounted = explain_wanted(profile, &report->view, is_wanted);
    return is_wanted;
}

static uint64_t sum_calls(const struct node *nodes, uint32_t node_count, const struct per_call *per_call)
{
    uint64_t calls = 0;
    for (const struct node *node = nodes; node < nodes + node_count; node++)
        if (node->frame < per_call->frame_count && per_call->is_frame[node->frame])
            saturating_add_to(&calls, node->measures.values[measures_count_metric(&node->measures)]);
    return calls;
}

bool count_per_call(struct report *report, struct view_settings *settings, struct error *error)
{
    const struct options *options = report->options;
    struct profile *profile = report->profile;
    if (!(options->given & options->takes & OPTION_PER_CALL))
        return true;
    struct tree copy;
    tree_init(&copy);
    tree_merge(&copy, ROOT_NODE, &report->tree);
    SCOPED(view_deinit) struct view view;
    struct view_settings upright = *settings;
    upright.inverted = false;
    view_init(&view, profile, &copy, &upright);
    SCOPED_FREE bool *is_wanted = find_or_explain(profile, &view, "--per-call", options->per_call, error);
    if (!is_wanted)
        return false;

    struct per_call *per_call = &settings->per_call;
    *per_call = (struct per_call){
        .function = options->per_call,
        .is_frame = arena_duplicate(&profile->arena, is_wanted, profile->frames.count * sizeof(*is_wanted)),
        .frame_count = profile->frames.count,
    };
    per_call->calls = sum_calls(view.nodes, view.node_count, per_call);
    if (!per_call->calls) {
        const char *reason = explain_wanted(profile, &view, is_wanted);
        const char *advice = view_knows(&view, METRIC_CALLS)
                                 ? "Name a function that was called, and has a count in the table."
                                 : "It needs counts, and there are none here.";
        return fail(error, reason ? reason : advice, "%s: --per-call: no call of '%s' was counted",
                    profile->runs->input, options->per_call);
    }
    /* What an uninstrumented function calls is counted under its caller, and so would seem to be outside. */
    per_call->keeps_all_calls = true;
    for (const struct node *node = view.nodes; node < view.nodes + view.node_count; node++)
        per_call->keeps_all_calls &= !(is_wanted[node->frame] && node->measures.marks & MARK_UNINSTRUMENTED);
    if (!per_call->keeps_all_calls)
        profile_notice(profile, NOTICE_WARNING,
                       "--per-call: '%s' may have had more calls than were counted, which would make the "
                       "figures for each too high",
                       options->per_call);
    return true;
}

/* A site tree pools the counts below a call that has several sites. */
void check_per_call_stays(const struct report *report, struct per_call *per_call)
{
    per_call->keeps_all_calls =
        per_call->keeps_all_calls && report->options->site_trees != SITE_TREES_INSTEAD &&
        sum_calls(report->tree.nodes, report->tree.count, per_call) == per_call->calls;
}
