/* iflame-report reads its inputs, shapes their paths, and writes one output. */
#include "post/commands/command.h"
#include "post/commands/progress.h"
#include "post/commands/report/diff_steps.h"
#include "post/commands/report/option_table.h"
#include "post/commands/report/parse.h"
#include "post/commands/report/steps.h"
#include "post/support/text.h"

#include <stdlib.h>

enum { EXIT_GATE = 1, LIKE_NOTICES_MAX = 5 };

static bool make_report(struct profile *profile, const struct options *options, const char *path,
                        struct error *error)
{
    SCOPED(report_deinit)
    struct report report = {.options = options, .inputs = &options->inputs, .profile = profile};
    return report_read(&report, error) && report_shape(&report, error) && report_write(&report, path, error);
}

static bool make_diff(struct profile *profile, struct options *options, const char *path, struct error *error)
{
    SCOPED(diff_report_deinit) struct diff_report report = {.options = options, .profile = profile};
    return diff_report_read(&report, error) && diff_report_shape(&report, error) &&
           diff_report_write(&report, &options->gates, path, error);
}

/* A thousand traces may each get the same remark, which starts with their name. */
static void print_notices(const struct profile *profile)
{
    SCOPED(map_deinit) struct map kinds = {0};
    SCOPED_FREE uint32_t *counts = allocate(profile->notice_count, sizeof(*counts));
    uint32_t left_out = 0;
    for (uint32_t i = 0; i < profile->notice_count; i++) {
        const struct notice *notice = &profile->notices[i];
        bool may_repeat = profile->run_count > LIKE_NOTICES_MAX && starts_with(notice->format, "%s");
        if (may_repeat && ++counts[map_intern(&kinds, (uintptr_t)notice->format, i)] > LIKE_NOTICES_MAX)
            left_out++;
        else
            say("%s: %s", notice_kind_names[notice->kind], notice->text);
    }
    if (left_out)
        say("and %u more like these, which --json lists", left_out);
}

static bool run(struct options *options, struct error *error)
{
    const char *path;
    if (!choose_output(&path, &options->arena, options, error))
        return false;

    struct profile profile;
    profile_init(&profile);
    bool succeeded = options->is_diff ? make_diff(&profile, options, path, error)
                                      : make_report(&profile, options, path, error);
    if (succeeded)
        note_ignored_options(&profile, options);
    progress_hide();
    print_notices(&profile);
    profile_deinit(&profile);

    if (succeeded && path && !options->output)
        print_wrapped(stdout, 0, 0, "%s", path);
    return succeeded;
}

int main(int argc, char **argv)
{
    command_begin("iflame-report");
    SCOPED(options_deinit) struct options options;
    struct error error = {0};
    options_init(&options);
    bool succeeded = parse_command_line(&options, argc, argv, &error);
    if (succeeded && (options.help || options.version))
        succeeded = command_describe(options.help ? print_help : NULL, &error);
    else if (succeeded)
        succeeded = run(&options, &error);

    int status = command_end(succeeded, &error);
    return succeeded && gates_failed(&options.gates) ? EXIT_GATE : status;
}
