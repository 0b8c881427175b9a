/* iflame-report: inputs, to one view, to one writer. */
#include "post/commands/progress.h"
#include "post/commands/report/diff_command.h"
#include "post/commands/report/prepare.h"
#include "post/commands/report/saving.h"
#include "post/commands/report/writing.h"
#include "post/read/folder.h"
#include "post/support/text.h"
#include "post/write/culling/excludes.h"
#include "post/write/export/export.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_GATE = 1, EXIT_ERROR = 2, LIKE_NOTICES_MAX = 5 };

static bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* A pipe or an open file, like /dev/stdin, has no folder of its own. */
static bool is_stream(const char *input)
{
    static const char descriptors[] = "/dev/fd/";
    return !is_regular_file(input) || strcmp(input, "/dev/stdin") == 0 ||
           strncmp(input, descriptors, strlen(descriptors)) == 0;
}

static const char *path_beside(struct arena *arena, const char *input, const char *extension)
{
    if (is_folder(input))
        return arena_print(arena, "%s%strace.%s", input, *base_name(input) ? "/" : "", extension);
    if (is_stream(input))
        input = "trace";
    const char *name = base_name(input);
    const char *dot = strrchr(name, '.');
    size_t length = dot && dot != name ? (size_t)(dot - input) : strlen(input);
    return arena_print(arena, "%.*s.%s", (int)length, input, extension);
}

/* Returns the output's path, or NULL for standard output. */
static const char *choose_path(struct options *options)
{
    if (options->output)
        return strcmp(options->output, "-") == 0 ? NULL : options->output;
    if (!options->writer->not_for_terminal || !isatty(STDOUT_FILENO))
        return NULL;
    const char *extension = options->writer->extension;
    return path_beside(&options->arena, options->inputs.paths[options->diff.before_count],
                       options->diff.is_wanted ? arena_print(&options->arena, "diff.%s", extension)
                                               : extension);
}

/* Single calls are not in the tree that these options shape. The caller frees the array. */
static bool *choose_frames(const struct view *view, const struct options *options)
{
    const struct frames *frames = &view->profile->frames;
    bool full_names = options->view.name_style == NAMES_FULL;
    bool *chosen = patterns_match(&options->focus, frames, full_names);
    bool *hidden = patterns_match(&options->hide, frames, full_names);
    for (uint32_t i = 0; i < frames->count; i++)
        chosen[i] = (chosen[i] || !options->focus.first) && !hidden[i];
    free(hidden);
    return chosen;
}

/* Folded stacks are then no text at all, and a picture is blank. */
static void note_lack_of_time(const struct view *view, const struct options *options)
{
    if (view->settings.weight->metric == METRIC_SELF_NS && view->places[ROOT_NODE].total_weight == 0 &&
        view->sums.values[METRIC_CALLS] > 0 && options->writer->shows_paths &&
        !options->writer->is_for_reading)
        profile_notice(options->write.notices, NOTICE_HINT,
                       "these calls took no time that could be measured. --weight calls shows their counts.");
}

static bool write_view(const struct view *view, const struct options *options, const char *path,
                       struct error *error)
{
    struct writing writing;
    if (!writing_begin(&writing, options, path, error))
        return false;
    note_lack_of_time(view, options);
    bool *chosen_frames = options->writer->timeline ? choose_frames(view, options) : NULL;
    writing.options.chosen_frames = chosen_frames;
    bool written = options->writer->write(writing.output.stream, view, &writing.options, error);
    free(chosen_frames);
    return writing_end(&writing, written, error);
}

/* A thousand traces may each get the same remark, which starts with their name. */
static void print_notices(const struct profile *profile)
{
    struct map kinds = {0};
    uint32_t *counts = allocate(profile->notice_count, sizeof(*counts));
    uint32_t left_out = 0;
    for (uint32_t i = 0; i < profile->notice_count; i++) {
        const struct notice *notice = &profile->notices[i];
        bool may_repeat = profile->run_count > LIKE_NOTICES_MAX && strncmp(notice->format, "%s", 2) == 0;
        if (may_repeat && ++counts[map_intern(&kinds, (uintptr_t)notice->format, i)] > LIKE_NOTICES_MAX)
            left_out++;
        else
            print_wrapped(stderr, 0, 0, "iflame-report: %s: %s", notice_kind_names[notice->kind],
                          notice->text);
    }
    if (left_out)
        fprintf(stderr, "iflame-report: and %u more like these, which --json lists\n", left_out);
    free(counts);
    map_deinit(&kinds);
}

static void note_idle_options(struct profile *profile, const struct options *options)
{
    const struct writer *writer = options->writer;
    bool is_diff = options->diff.is_wanted;
    const char *of_diff = is_diff ? "a diff's " : "";
    if (options->unknown_extension)
        profile_notice(profile, NOTICE_HINT, "%s: no format goes by this extension, so it gets --%s",
                       options->output, writer->name);
    if (options->view.inverted && !writer->shows_paths)
        profile_notice(profile, NOTICE_HINT, "--invert has no effect on --%s, which shows no paths",
                       writer->name);
    if (options->write.by_process && !options->threads.keep_processes_apart &&
        (is_diff || !(writer->compares_processes || writer->saves_runs)))
        profile_notice(profile, NOTICE_HINT, "--by-process has no effect on %s--%s", of_diff, writer->name);
    if (options->write.sort && !writer->lists_functions && (is_diff || !writer->is_interactive))
        profile_notice(profile, NOTICE_HINT, "--sort has no effect on %s--%s", of_diff, writer->name);
    if (options->shows_arguments && writer->is_anonymous)
        profile_notice(profile, NOTICE_HINT, "--arguments has no effect on --%s, which has no place for them",
                       writer->name);
    if (options->write.with_source && (is_diff || !writer->is_interactive))
        profile_notice(profile, NOTICE_HINT, "--source has no effect on %s--%s", of_diff, writer->name);
    if (options->names_sources && !options->write.with_source)
        profile_notice(profile, NOTICE_HINT,
                       "--source-path and --source-map have no effect without --source");
    if (options->write.size_limit && writer->write != write_chrome)
        profile_notice(profile, NOTICE_HINT, "--max-size has no effect on --%s", writer->name);
    if (options->write.max_slowdown > 0 && writer->write != write_excludes)
        profile_notice(profile, NOTICE_HINT, "--max-slowdown has no effect on --%s", writer->name);
    if (options->write.uncounted_calls && writer->write != write_callgrind)
        profile_notice(profile, NOTICE_HINT, "--uncounted-calls has no effect on --%s", writer->name);
    if (options->has_row_limit && !writer->lists_functions && !writer->is_for_reading)
        profile_notice(profile, NOTICE_HINT, "--limit has no effect on --%s", writer->name);
}

static bool spares_inputs(const char *path, const struct inputs *inputs, struct error *error)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (!output_check_spares(path, inputs->paths[i], error))
            return false;
    return true;
}

static bool spares_runs(const char *path, const struct run *runs, struct error *error)
{
    for (const struct run *run = runs; run; run = run->next)
        if (!output_check_spares(path, run->input, error))
            return false;
    return true;
}

static bool show(struct profile *profile, const struct options *options, const char *path,
                 struct error *error)
{
    struct view view;
    if (!prepare_view(&view, profile, options, error))
        return false;
    reveal_if_asked(profile, options);
    bool written = write_view(&view, options, path, error);
    view_deinit(&view);
    return written;
}

/* The earlier saved trace that it replaces may lie in a folder that was read. */
static bool save(struct profile *profile, struct options *options, const char *path, struct error *error)
{
    struct saving saving;
    struct view view;
    saving_init(&saving, profile, options);
    bool succeeded = prepare_view(&view, profile, options, error);
    if (succeeded) {
        reveal_if_asked(profile, options);
        options->write.to_save =
            saving_finish(&saving, options, view.settings.weight->metric == METRIC_CALLS);
        succeeded = spares_runs(path, profile->runs, error) &&
                    spares_runs(path, profile->times.runs, error) && write_view(&view, options, path, error);
        view_deinit(&view);
    }
    saving_deinit(&saving, options);
    return succeeded;
}

static bool report(struct options *options, struct error *error)
{
    const char *path = choose_path(options);
    if (!spares_inputs(path, &options->inputs, error) || !spares_inputs(path, &options->times_inputs, error))
        return false;
    if (!output_check_spares_trace(path, options->writer->saves_runs, error))
        return false;

    struct profile profile;
    profile_init(&profile);
    options->write.notices = &profile;
    bool succeeded = options->diff.is_wanted       ? run_diff(&profile, options, path, error)
                     : options->writer->saves_runs ? save(&profile, options, path, error)
                                                   : show(&profile, options, path, error);
    if (succeeded)
        note_idle_options(&profile, options);
    progress_hide();
    print_notices(&profile);
    options->write.notices = NULL;
    profile_deinit(&profile);

    if (succeeded && path && !options->output)
        print_wrapped(stdout, 0, 0, "%s", path);
    return succeeded;
}

static bool describe_command(const struct options *options, struct error *error)
{
    struct output output;
    if (!output_open(&output, NULL, error))
        return false;
    if (options->help)
        options_print_help(output.stream);
    else
        fputs("iflame-report " IFLAME_VERSION "\n", output.stream);
    return output_commit(&output, error);
}

int main(int argc, char **argv)
{
    /* Names are UTF-8 whatever the user's locale, which must not change numbers or orders either. */
    setlocale(LC_CTYPE, "C.UTF-8");

    struct options options;
    struct error error = {0};
    bool succeeded = options_parse(&options, argc, argv, &error);
    if (succeeded)
        succeeded =
            options.help || options.version ? describe_command(&options, &error) : report(&options, &error);

    if (!succeeded)
        print_wrapped(stderr, 0, 0, "iflame-report: %s", error.cause);
    if (!succeeded && error.remedy)
        print_wrapped(stderr, terminal_columns(stderr), 2, "  %s", error.remedy);
    int status = !succeeded ? EXIT_ERROR : gates_failed(&options.diff.gates) ? EXIT_GATE : EXIT_SUCCESS;
    error_deinit(&error);
    options_deinit(&options);
    return status;
}
