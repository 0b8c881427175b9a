#include "post/commands/progress.h"
#include "post/commands/report/notes/notes.h"
#include "post/commands/report/saving.h"
#include "post/commands/report/shaping.h"
#include "post/commands/report/steps.h"
#include "post/commands/report/subjects.h"
#include "post/commands/report/weight.h"

static bool shape_tree(struct report *report, struct view_settings *settings, struct error *error)
{
    const struct options *options = report->options;
    if (report->tree.count == 1) {
        settings->weight = &weights[WEIGHT_CALLS];
        return explain_empty_tree(report->profile, &options->threads,
                                  options->needs == NEEDS_RUN_FACTS || options->is_live, error);
    }
    progress_show("Arranging %u paths", report->tree.count - 1);
    if (!choose_weight(settings, &report->tree, report->profile, error) ||
        !count_per_call(report, settings, error))
        return false;
    SCOPED(shaping_deinit) struct shaping shaping;
    shaping_init(&shaping, report->profile, options, settings->weight);
    if (report->site_tree.count)
        shaping_apply_to_site_tree(&shaping, &report->site_tree);
    return shaping_apply_to_whole(&shaping, &report->tree, settings, error);
}

/* Adds the options that the first input was saved with. */
static const char *whole_selection(struct profile *profile, const char *selection)
{
    const char *saved = profile->runs->saved.selection;
    return selection ? arena_join(&profile->arena, saved, " ", selection) : saved;
}

bool report_shape(struct report *report, struct error *error)
{
    struct view_settings settings = report->options->view;
    note_called_hooks(report->profile);
    if (!shape_tree(report, &settings, error))
        return false;
    settings.selection = whole_selection(report->profile, settings.selection);
    check_per_call_stays(report, &settings.per_call);
    view_init(&report->view, report->profile, &report->tree, &settings);
    if (report->site_tree.count) {
        view_init(&report->site_view, report->profile, &report->site_tree, &settings);
        report->view.by_site = &report->site_view;
    } else if (report->options->site_trees == SITE_TREES_INSTEAD) {
        report->view.by_site = &report->view;
    }
    if (report->options->needs == NEEDS_RUNS)
        saving_shape(report);
    return true;
}
