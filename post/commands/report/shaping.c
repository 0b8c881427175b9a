#include "post/commands/report/shaping.h"

#include "post/commands/report/notes/notes.h"
#include "post/support/numbers.h"
#include "post/transform/call_sites.h"
#include "post/transform/shape.h"
#include "post/write/svg/outline.h"

#include <stdlib.h>
#include <unistd.h>

static bool *match_frames(const struct patterns *patterns, const struct frames *frames,
                          const struct options *options)
{
    if (!patterns->first)
        return NULL;
    bool *chosen = patterns_match(patterns, frames, options->view.name_style == NAMES_FULL);
    for (uint32_t i = 0; lines_are_added_back(options) && i < frames->count; i++)
        chosen[i] &= frames->items[i].kind != FRAME_LINE;
    return chosen;
}

void shaping_init(struct shaping *shaping, struct profile *profile, const struct options *options,
                  const struct weight *weight)
{
    *shaping = (struct shaping){
        .profile = profile,
        .options = options,
        .focused = match_frames(&options->focus, &profile->frames, options),
        .hidden = match_frames(&options->hide, &profile->frames, options),
        .in_folder = folders_match(&options->folders, &profile->frames, false),
        .outside_folder = folders_match(&options->folders, &profile->frames, true),
        .collapse_recursion = options->collapse_recursion,
        .max_depth = options->max_depth,
        .keep_calls = weight && weight->metric == METRIC_CALLS,
    };
}

void shaping_deinit(struct shaping *shaping)
{
    free(shaping->focused);
    free(shaping->hidden);
    free(shaping->in_folder);
    free(shaping->outside_folder);
}

void shaping_apply(const struct shaping *shaping, struct tree *tree)
{
    struct frames *frames = &shaping->profile->frames;
    if (shaping->options->site_trees == SITE_TREES_INSTEAD)
        pool_site_counts(tree, frames);
    if (shaping->focused)
        shape_focus(tree, frames, shaping->focused);
    if (shaping->in_folder) {
        shape_focus(tree, frames, shaping->in_folder);
        shape_hide(tree, frames, shaping->outside_folder, false);
    }
    if (shaping->hidden)
        shape_hide(tree, frames, shaping->hidden, shaping->keep_calls);
    if (shaping->collapse_recursion)
        shape_collapse_recursion(tree);
    if (shaping->max_depth != UINT32_MAX)
        shape_limit_depth(tree, frames, shaping->max_depth, shaping->keep_calls);
}

void shaping_apply_to_site_tree(const struct shaping *shaping, struct tree *tree)
{
    pool_site_counts(tree, &shaping->profile->frames);
    shaping_apply(shaping, tree);
}

/* Fails if --focus or --hide would leave nothing, and drops a --hide that would do nothing. */
static bool check_patterns(struct shaping *shaping, const struct tree *tree, struct error *error)
{
    struct profile *profile = shaping->profile;
    bool focuses_any = false, hides_any = false, leaves_any = false;
    SCOPED_FREE bool *in_focus = allocate(tree->count, sizeof(*in_focus));
    for (uint32_t i = 1; i < tree->count; i++) {
        uint32_t frame = tree->nodes[i].frame;
        in_focus[i] = !shaping->focused || shaping->focused[frame] || in_focus[tree->nodes[i].parent];
        focuses_any |= in_focus[i];
        if (in_focus[i] && shaping->hidden) {
            hides_any |= shaping->hidden[frame];
            leaves_any |=
                !shaping->hidden[frame] && !frame_kind_is_heading(profile->frames.items[frame].kind);
        }
    }
    if (shaping->focused && !focuses_any)
        return fail(error,
                    profile->runs->is_imported
                        ? "The table lists the functions in the profile."
                        : "The table lists the functions that were recorded. One that was "
                          "excluded, or not built with iflame-cc, is there only if a sample fell in it.",
                    "%s: no function matches --focus '%s'", profile->runs->input,
                    shaping->options->focus.first->text);
    if (!shaping->hidden)
        return true;
    if (!hides_any) {
        profile_notice(profile, NOTICE_WARNING, "no function matches --hide '%s'",
                       shaping->options->hide.first->text);
        free(shaping->hidden);
        shaping->hidden = NULL;
    }
    return leaves_any || fail(error, "A pattern matches any part of a name: write ^name$ for a whole one.",
                              "%s: --hide leaves no function to show", profile->runs->input);
}

static void note_unmatched_patterns(struct profile *profile, const struct patterns *patterns,
                                    const char *option, bool full_names)
{
    for (const struct pattern *pattern = patterns->first; pattern; pattern = pattern->next)
        if (!pattern_matches_any(pattern, &profile->frames, full_names))
            profile_notice(profile, NOTICE_WARNING, "no function matches %s '%s'", option, pattern->text);
}

static void note_unmatched_folders(struct profile *profile, const struct folders *folders)
{
    for (size_t i = 0; i < folders->count; i++) {
        SCOPED_FREE bool *matches =
            folders_match(&(struct folders){&folders->items[i], 1}, &profile->frames, false);
        if (!memchr(matches, true, profile->frames.count))
            profile_notice(profile, NOTICE_WARNING, "no function's source is in --in-folder '%s'",
                           folders->items[i]);
    }
}

/* An example shows how the sources' paths are spelled. Counted functions are the first frames. */
static bool refuse_folders(struct profile *profile, const struct folders *folders, struct error *error)
{
    const char *example = NULL;
    for (uint32_t i = 0; i < profile->frames.count && !example; i++)
        example = profile->frames.items[i].file;
    return fail(error,
                example ? arena_print(&profile->arena,
                                      "Name a folder in a source's path, such as that of %s.", example)
                        : "No function of this profile has a known source file.",
                "%s: --in-folder '%s' leaves no function to show", profile->runs->input, folders->items[0]);
}

static bool has_lines(const struct frames *frames)
{
    for (uint32_t i = 0; i < frames->count; i++)
        if (frames->items[i].kind == FRAME_LINE || (frames->items[i].function_id && !frames->items[i].site))
            return true;
    return false;
}

static bool has_call_sites(const struct frames *frames)
{
    for (uint32_t i = 0; i < frames->count; i++)
        if (frames->items[i].site)
            return true;
    return false;
}

/* A mistyped pattern would otherwise hide behind another one that matches. */
static void note_unmatched_options(struct profile *profile, const struct options *options)
{
    bool full_names = options->view.name_style == NAMES_FULL;
    note_unmatched_threads(profile, &options->threads);
    if (options->lines && !has_lines(&profile->frames))
        profile_notice(profile, NOTICE_WARNING, "--lines found no sample with a source line. %s",
                       profile_timed_runs(profile)->is_imported
                           ? "The profile has none; perf script prints them with -F +srcline."
                           : "It needs the program's debug information, and a sampled run of more than a few "
                             "milliseconds.");
    if (options->site_trees == SITE_TREES_INSTEAD && !has_call_sites(&profile->frames))
        profile_notice(
            profile, NOTICE_WARNING, "--call-sites found no call with a line. %s",
            profile->runs && profile->runs->is_imported
                ? "For an imported profile, --lines shows the lines that it has."
                : "It needs a program that this version's compiler pass built, with debug information.");
    note_unmatched_patterns(profile, &options->focus, "--focus", full_names);
    note_unmatched_patterns(profile, &options->hide, "--hide", full_names);
    note_unmatched_folders(profile, &options->folders);
}

/* A limit on rows gets a wide margin, since the tree passes over paths that have nothing to show. A diff also
 * lists light paths that changed, so it takes as many as an ordinary profile of its size has. */
static struct inversion_needs needs_of(const struct options *options, const struct tree *tree,
                                       const struct weight *weight)
{
    enum { USUAL_GROWTH_MAX = 32 };
    struct inversion_needs needs = {.metric = weight->metric};
    size_t rows = options->write.row_limit;
    if (options->writer->inverted_paths == INVERTED_DRAWN) {
        needs.path_count = OUTLINE_MOST_PATHS;
    } else if (options->is_diff) {
        needs.path_count = OUTLINE_MOST_PATHS + (size_t)USUAL_GROWTH_MAX * tree->count;
    } else if (options->writer->inverted_paths == INVERTED_LISTED) {
        bool is_limited =
            options->given & OPTION_LIMIT ? rows > 0 : !options->output && isatty(STDOUT_FILENO);
        needs.path_count = is_limited ? rows + OUTLINE_MOST_PATHS : 0;
        needs.skips_weightless = weight_is_charged(weight) && !options->write.shows_all;
    } else {
        needs.skips_weightless = true;
    }
    return needs;
}

static bool invert(struct tree *tree, struct profile *profile, const struct options *options,
                   struct view_settings *settings, struct error *error)
{
    struct inversion_needs needs = needs_of(options, tree, settings->weight);
    enum inversion outcome = shape_invert(tree, &profile->frames, options->max_depth, &needs);
    settings->is_cut = outcome == INVERSION_CUT;
    if (settings->is_cut && options->is_diff && options->writer->inverted_paths != INVERTED_DRAWN)
        profile_notice(
            profile, NOTICE_HINT,
            "--invert followed only the heaviest %s paths to their callers. --focus reaches the rest.",
            format_count(needs.path_count).text);
    return outcome != INVERSION_TOO_LARGE ||
           fail(error, "Add --max-depth 20, --collapse-recursion or --focus.",
                "%s: the inverted tree would be too large", profile->runs->input);
}

bool shaping_apply_to_whole(struct shaping *shaping, struct tree *tree, struct view_settings *settings,
                            struct error *error)
{
    if (!check_patterns(shaping, tree, error))
        return false;
    if (settings->inverted)
        shaping->max_depth = UINT32_MAX;
    shaping_apply(shaping, tree);
    if (shaping->in_folder && tree->count == 1)
        return refuse_folders(shaping->profile, &shaping->options->folders, error);
    note_unmatched_options(shaping->profile, shaping->options);
    if (settings->inverted && shaping->options->writer->inverted_paths == INVERTED_NONE) {
        settings->inverted = false;
        settings->writer_inverts = true;
    }
    return !settings->inverted || invert(tree, shaping->profile, shaping->options, settings, error);
}
