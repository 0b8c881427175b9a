#include "post/commands/report/options.h"

#include "post/support/numbers.h"

#include <string.h>

#define DIFF_FORMS "Write 'iflame-report diff BEFORE AFTER' or 'iflame-report diff BEFORE... --vs AFTER...'."

enum side current_side(const struct options *options)
{
    return options->diff.has_vs || options->inputs.count > 1 ? AFTER : BEFORE;
}

static bool require_diff(const struct options *options, const char *option, struct error *error)
{
    return options->diff.is_wanted || fail(error, DIFF_FORMS, "%s is only for a diff", option);
}

bool read_vs(struct options *options, const char *unused, struct error *error)
{
    (void)unused;
    struct diff_options *diff = &options->diff;
    if (diff->has_vs)
        return fail(error, DIFF_FORMS, "--vs is given twice");
    diff->has_vs = true;
    diff->before_count = options->inputs.count;
    diff->before_times_count = options->times_inputs.count;
    if (diff->since[AFTER])
        return fail(error, "A snapshot is of one process: name only that one's trace on its side.",
                    "--since cannot be combined with several inputs");
    return require_diff(options, "--vs", error);
}

bool read_gate(struct options *options, const char *text, struct error *error)
{
    return require_diff(options, "--fail-on", error) && gates_add(&options->diff.gates, text, error);
}

static bool normalise(struct options *options, enum normalisation normalisation, struct error *error)
{
    if (options->diff.normalisation != NORMALISE_ABSOLUTE)
        return fail(error, "Give one of --normalize and --per-call, once.", "two normalisations were named");
    options->diff.normalisation = normalisation;
    return true;
}

bool read_normalisation(struct options *options, const char *name, struct error *error)
{
    bool is_share = strcmp(name, "share") == 0;
    if (!is_share && strcmp(name, "absolute") != 0)
        return fail(error, "Choose absolute or share, or use --per-call FUNCTION.",
                    "--normalize cannot be '%s'", name);
    return require_diff(options, "--normalize", error) &&
           normalise(options, is_share ? NORMALISE_SHARE : NORMALISE_ABSOLUTE, error);
}

bool read_per_call(struct options *options, const char *function, struct error *error)
{
    options->diff.per_call = function;
    return require_diff(options, "--per-call", error) && normalise(options, NORMALISE_PER_CALL, error);
}

static bool check_side(const struct options *options, enum side side, struct error *error)
{
    const struct diff_options *diff = &options->diff;
    const char *name = side == BEFORE ? "BEFORE" : "AFTER";
    size_t count = side == BEFORE ? diff->before_count : options->inputs.count - diff->before_count;
    size_t timed =
        side == BEFORE ? diff->before_times_count : options->times_inputs.count - diff->before_times_count;
    if (!count)
        return fail(error, DIFF_FORMS, "no input is named for %s", name);
    if (options->times_inputs.count && (!timed || (count != 1 && count != timed)))
        return fail(
            error,
            "On each side, write --times-from after the inputs: once for each, or as often as you like "
            "after a single one.",
            "%s has %zu input%s and %zu --times-from", name, count, plural(count), timed);
    if (diff->since[side] && count + timed > 1)
        return fail(error, "A snapshot is of one process: name only that one's trace on its side.",
                    "--since cannot be combined with %s", timed ? "--times-from" : "several inputs");
    return true;
}

static bool choose_diff_writer(struct options *options, struct error *error)
{
    const char *choices = NULL;
    for (size_t i = 0; i < diff_writer_count; i++) {
        options->diff.writer = &diff_writers[i];
        if (strcmp(diff_writers[i].name, options->writer->name) == 0)
            return true;
        choices = arena_join(&options->arena, choices, ", --", diff_writers[i].name);
    }
    return fail(error, arena_print(&options->arena, "Choose one of: --%s.", choices),
                "a diff cannot be written as --%s", options->writer->name);
}

bool finish_diff_options(struct options *options, struct error *error)
{
    if (options->help || options->version)
        return true;
    if (!options->diff.has_vs && options->inputs.count != 2)
        return fail(error, DIFF_FORMS, "a diff without --vs takes two inputs, not %zu",
                    options->inputs.count);
    if (options->write.sort && !diff_sorts_by(options->write.sort))
        return fail(error, "Choose one of: " DIFF_SORT_KEYS ".", "a diff cannot be sorted by '%s'",
                    options->write.sort);
    if (!options->diff.has_vs)
        options->diff.before_count = 1;
    return check_side(options, BEFORE, error) && check_side(options, AFTER, error) &&
           choose_diff_writer(options, error);
}
