#include "post/commands/report/prepare.h"

#include "post/commands/progress.h"
#include "post/commands/report/inputs.h"
#include "post/commands/report/notes/build.h"
#include "post/commands/report/notes/labels.h"
#include "post/commands/report/saving.h"
#include "post/commands/report/weight.h"
#include "post/transform/shape.h"
#include "post/write/svg/outline.h"
#include "post/write/svg/svg.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LISTED_THREADS_MAX = 8 };

static const char *why_no_calls(const struct run *run)
{
    if (run->since)
        return "Nothing was recorded after the snapshot. Name an earlier one.";
    if (run->sampling.without_hooks)
        return run->sampling.hz
                   ? "A build without hooks has only samples, and this run was too short for one. Run it for "
                     "longer, or raise IFLAME_SAMPLE."
                   : "A build without hooks has only samples. Run it again without IFLAME_SAMPLE=off.";
    if (run->lost_calls)
        return "The program made calls, but had no room to record them. Check the free disk space, the file "
               "size limit and IFLAME_MAX_SIZE, and run it again.";
    if (run->paused_ns || run->is_paused)
        return "Recording was paused. Call iflame_resume(), run 'iflame-ctl resume', or unset IFLAME_START.";
    if (run->threads_left_out)
        return "No thread that made calls was selected. Check IFLAME_THREADS against the threads' names.";
    if (run->ending == RUN_STILL_RUNNING)
        return "The program is still running, and has not called an instrumented function yet. Try again "
               "later.";
    if (run->forked)
        return "This is a forked child that called no instrumented function. Report on its parent's trace.";
    return "Probably no instrumented code ran. Compile the sources with iflame-cc or iflame-c++ as well as "
           "linking with it, after removing old object files, and check that no --iflame-exclude option "
           "covers everything.";
}

/* Lists the first few threads of which anything was recorded, or returns NULL if there are none. */
static const char *list_threads(struct profile *profile)
{
    const char *list = NULL;
    size_t count = 0;
    for (const struct run *run = profile->runs; run; run = run->next) {
        for (const struct thread *thread = run->threads; thread; thread = thread->next) {
            if (thread->labels || (!thread->sums.known && !thread_next_part(thread)) || !thread->thread_count)
                continue;
            if (++count > LISTED_THREADS_MAX)
                return arena_print(&profile->arena, "%s and more, which --info lists", list);
            char *label = thread_label(thread);
            list = arena_join(&profile->arena, list, ", ", label);
            free(label);
        }
    }
    return list;
}

bool explain_empty_tree(struct profile *profile, const struct options *options, struct error *error)
{
    const struct run *run = profile->runs;
    const char *threads = list_threads(profile);
    if (threads && !check_label_choice(profile, &options->threads, error))
        return false;
    if (threads && options->threads.glob_count)
        return fail(error, arena_print(&profile->arena, "The threads are: %s.", threads),
                    "%s: no thread that was recorded matches --thread '%s'", run->input,
                    options->threads.globs[0]);

    if (run->is_imported && !options->writer->needs_no_calls)
        return fail(error, "Check that the profiler took any samples.",
                    "%s: the profile has no stack with a value", run->input);
    const char *cause =
        arena_print(&profile->arena, "%s no %s",
                    profile->run_count > 1 ? "this and the other traces have" : "the trace has",
                    run->sampling.without_hooks ? "samples" : "calls");
    if (!options->writer->needs_no_calls)
        return fail(error, why_no_calls(run), "%s: %s", run->input, cause);
    profile_notice(profile, NOTICE_WARNING, "%s: %s. %s", run->input, cause, why_no_calls(run));
    return true;
}

bool *choose_matching_frames(const struct patterns *patterns, const struct profile *profile,
                             const struct options *options)
{
    bool *chosen = patterns_match(patterns, &profile->frames, options->view.name_style == NAMES_FULL);
    for (uint32_t i = 0; lines_rejoin(options) && i < profile->frames.count; i++)
        chosen[i] &= profile->frames.items[i].kind != FRAME_LINE;
    return chosen;
}

static bool focus(struct tree *tree, const struct profile *profile, const struct options *options,
                  struct error *error)
{
    bool *chosen = choose_matching_frames(&options->focus, profile, options);
    shape_focus(tree, &profile->frames, chosen);
    free(chosen);
    return tree->count > 1 ||
           fail(error,
                profile->runs->is_imported ? "The table lists the functions in the profile."
                                           : "The table lists the functions that were recorded. One that was "
                                             "excluded, or not built with "
                                             "iflame-cc, is there only if a sample fell in it.",
                "%s: no function matches --focus '%s'", profile->runs->input, options->focus.first->text);
}

static bool hide(struct tree *tree, struct profile *profile, const struct options *options, bool keep_calls,
                 bool is_part, struct error *error)
{
    bool *chosen = choose_matching_frames(&options->hide, profile, options);
    bool hides_any = false;
    bool leaves_any = false;
    for (uint32_t i = 1; i < tree->count; i++) {
        uint32_t frame = tree->nodes[i].frame;
        hides_any |= chosen[frame];
        leaves_any |= !chosen[frame] && !frame_kind_is_heading(profile->frames.items[frame].kind);
    }
    if (hides_any)
        shape_hide(tree, &profile->frames, chosen, keep_calls);
    else if (!is_part)
        profile_notice(profile, NOTICE_WARNING, "no function matches --hide '%s'", options->hide.first->text);
    free(chosen);
    return leaves_any || fail(error, "A pattern matches any part of a name: write ^name$ for a whole one.",
                              "%s: --hide leaves no function to show", profile->runs->input);
}

/* A limit on rows gets a wide margin, since the tree passes over paths that have nothing to show. A diff also
 * lists light paths that changed, so it takes as many as an ordinary profile of its size has. */
static struct inversion_needs needs_of(const struct options *options, const struct tree *tree,
                                       const struct weight *weight)
{
    enum { USUAL_GROWTH_MAX = 32 };
    struct inversion_needs needs = {.metric = weight->metric};
    size_t rows = options->write.row_limit;
    if (options->writer->write == write_svg) {
        needs.path_count = OUTLINE_MOST_PATHS;
    } else if (options->diff.is_wanted) {
        needs.path_count = OUTLINE_MOST_PATHS + (size_t)USUAL_GROWTH_MAX * tree->count;
    } else if (options->writer->write == write_tree) {
        bool is_limited = options->has_row_limit ? rows > 0 : !options->output && isatty(STDOUT_FILENO);
        needs.path_count = is_limited ? rows + OUTLINE_MOST_PATHS : 0;
        needs.skips_weightless = weight_is_of_heap(weight);
    } else {
        needs.skips_weightless = true;
    }
    return needs;
}

bool prepare_inversion(struct tree *tree, struct profile *profile, const struct options *options,
                       struct view_settings *settings, struct error *error)
{
    struct inversion_needs needs = needs_of(options, tree, settings->weight);
    enum inversion outcome = shape_invert(tree, &profile->frames, options->max_depth, &needs);
    settings->is_cut = outcome == INVERSION_CUT;
    if (settings->is_cut && options->diff.is_wanted && options->writer->write != write_svg)
        profile_notice(
            profile, NOTICE_HINT,
            "--invert followed only the heaviest %s paths to their callers. --focus reaches the rest.",
            format_count(needs.path_count).text);
    return outcome != INVERSION_TOO_LARGE ||
           fail(error, "Add --max-depth 20, --collapse-recursion or --focus.",
                "%s: the inverted tree would be too large", profile->runs->input);
}

static bool shape(struct tree *tree, struct profile *profile, const struct options *options,
                  const struct view_settings *settings, bool is_part, struct error *error)
{
    bool keep_calls = settings->weight->metric == METRIC_CALLS;
    if (options->focus.first && !focus(tree, profile, options, error))
        return false;
    if (options->hide.first && !hide(tree, profile, options, keep_calls, is_part, error))
        return false;
    if (options->collapse_recursion)
        shape_collapse_recursion(tree);
    if (options->max_depth != UINT32_MAX && !settings->inverted)
        shape_limit_depth(tree, &profile->frames, options->max_depth, keep_calls);
    return true;
}

static void note_idle_patterns(struct profile *profile, const struct patterns *patterns, const char *option,
                               bool full_names)
{
    for (const struct pattern *pattern = patterns->first; pattern; pattern = pattern->next)
        if (!pattern_matches_any(pattern, &profile->frames, full_names))
            profile_notice(profile, NOTICE_WARNING, "no function matches %s '%s'", option, pattern->text);
}

static bool has_lines(const struct frames *frames)
{
    for (uint32_t i = 0; i < frames->count; i++)
        if (frames->items[i].kind == FRAME_LINE || frames->items[i].function_id)
            return true;
    return false;
}

/* A mistyped pattern would otherwise hide behind another one that matches. */
static void note_idle_selections(struct profile *profile, const struct options *options)
{
    bool full_names = options->view.name_style == NAMES_FULL;
    for (size_t i = 0; i < options->threads.glob_count; i++)
        if (!glob_matches_any_thread(options->threads.globs[i], profile))
            profile_notice(profile, NOTICE_WARNING, "no thread matches --thread '%s'",
                           options->threads.globs[i]);
    note_idle_labels(profile, &options->threads);
    if (options->lines && !has_lines(&profile->frames))
        profile_notice(profile, NOTICE_WARNING, "--lines found no sample with a source line. %s",
                       profile_timed_runs(profile)->is_imported
                           ? "The profile has none; perf script prints them with -F +srcline."
                           : "It needs the program's debug information, and a sampled run of more than a few "
                             "milliseconds.");
    note_idle_patterns(profile, &options->focus, "--focus", full_names);
    note_idle_patterns(profile, &options->hide, "--hide", full_names);
}

bool prepare_shape(struct tree *tree, struct profile *profile, const struct options *options,
                   const struct view_settings *settings, struct error *error)
{
    if (!shape(tree, profile, options, settings, false, error))
        return false;
    note_idle_selections(profile, options);
    return true;
}

void prepare_part(struct tree *tree, struct profile *profile, const struct options *options,
                  const struct view_settings *settings)
{
    struct error emptied = {0};
    shape(tree, profile, options, settings, true, &emptied);
    error_deinit(&emptied);
}

static bool build_tree(struct tree *tree, struct profile *profile, const struct options *options,
                       struct view_settings *settings, struct error *error)
{
    if (!read_inputs(tree, profile, options, error))
        return false;
    if (options->saving)
        saving_end_reading(options->saving, tree, options);
    note_called_hooks(profile);
    if (tree->count == 1) {
        settings->weight = &weights[WEIGHT_CALLS];
        return explain_empty_tree(profile, options, error);
    }
    progress_show("Arranging %u paths", tree->count - 1);
    if (!choose_weight(settings, tree, profile, error) ||
        !prepare_shape(tree, profile, options, settings, error))
        return false;
    if (settings->inverted && options->writer->write == write_folded) {
        settings->inverted = false;
        settings->writer_inverts = true;
    }
    return !settings->inverted || prepare_inversion(tree, profile, options, settings, error);
}

/* Adds the options that the first input was saved with. */
static const char *whole_selection(struct profile *profile, const char *selection)
{
    const char *saved = profile->runs->saved.selection;
    return selection ? arena_join(&profile->arena, saved, " ", selection) : saved;
}

bool prepare_view(struct view *view, struct profile *profile, const struct options *options,
                  struct error *error)
{
    struct view_settings settings = options->view;
    settings.inverted &= options->writer->shows_paths;

    struct tree tree;
    tree_init(&tree);
    bool succeeded = build_tree(&tree, profile, options, &settings, error);
    if (succeeded) {
        settings.selection = whole_selection(profile, settings.selection);
        view_init(view, profile, &tree, &settings);
    }
    tree_deinit(&tree);
    return succeeded;
}
