/* iflame-report reads its inputs, shapes their paths, and writes one output. */
#include "post/commands/progress.h"
#include "post/commands/report/diff_steps.h"
#include "post/commands/report/option_table.h"
#include "post/commands/report/parse.h"
#include "post/commands/report/steps.h"
#include "post/support/text.h"

#include <locale.h>
#include <stdlib.h>

enum { EXIT_GATE = 1, EXIT_ERROR = 2, LIKE_NOTICES_MAX = 5 };

static bool make_report(struct profile *profile, const struct options *options, const char *path,
                        struct error *error)
{
    struct report report = {.options = options, .inputs = &options->inputs, .profile = profile};
    bool succeeded =
        report_read(&report, error) && report_shape(&report, error) && report_write(&report, path, error);
    report_deinit(&report);
    return succeeded;
}

static bool make_diff(struct profile *profile, struct options *options, const char *path, struct error *error)
{
    struct diff_report report = {.options = options, .profile = profile};
    bool succeeded = diff_report_read(&report, error) && diff_report_shape(&report, error) &&
                     diff_report_write(&report, &options->gates, path, error);
    diff_report_deinit(&report);
    return succeeded;
}

/* A thousand traces may each get the same remark, which starts with their name. */
static void print_notices(const struct profile *profile)
{
    struct map kinds = {0};
    uint32_t *counts = allocate(profile->notice_count, sizeof(*counts));
    uint32_t left_out = 0;
    for (uint32_t i = 0; i < profile->notice_count; i++) {
        const struct notice *notice = &profile->notices[i];
        bool may_repeat = profile->run_count > LIKE_NOTICES_MAX && starts_with(notice->format, "%s");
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

static bool describe_command(const struct options *options, struct error *error)
{
    struct output output;
    if (!output_open(&output, NULL, error))
        return false;
    if (options->help)
        print_help(output.stream);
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
    options_init(&options);
    bool succeeded = parse_command_line(&options, argc, argv, &error);
    if (succeeded)
        succeeded =
            options.help || options.version ? describe_command(&options, &error) : run(&options, &error);

    if (!succeeded)
        print_wrapped(stderr, 0, 0, "iflame-report: %s", error.cause);
    if (!succeeded && error.remedy)
        print_wrapped(stderr, terminal_columns(stderr), 2, "  %s", error.remedy);
    int status = !succeeded ? EXIT_ERROR : gates_failed(&options.gates) ? EXIT_GATE : EXIT_SUCCESS;
    error_deinit(&error);
    options_deinit(&options);
    return status;
}
