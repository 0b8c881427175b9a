#include "post/commands/fleet/pull/pull.h"

#include "post/commands/command.h"
#include "post/commands/output.h"
#include "post/commands/progress.h"
#include "post/formats/saved/saved.h"

#include <string.h>
#include <unistd.h>

static const struct layout_reader *const layouts[] = {&native_reader, &jvm_reader};

static bool is_wanted(const struct pull_settings *settings, const struct layout_reader *layout)
{
    return !settings->layout || strcmp(settings->layout, layout->name) == 0;
}

/* Always fails. The listing has many lines, so it is printed here and is no part of the error. */
static bool explain_emptiness(struct influx *influx, const struct pull_settings *settings, const char *label,
                              struct error *error)
{
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    bool answered = true;
    for (size_t i = 0; answered && i < COUNT_OF(layouts); i++)
        if (is_wanted(settings, layouts[i]))
            answered = describe_stored(buffer.stream, influx, &settings->selection, layouts[i], error);
    SCOPED_FREE char *listing = text_buffer_close(&buffer);
    progress_hide();
    fputs(listing, stderr);
    if (answered && *listing)
        fail(error, "Choose --where, --from and --to from what is listed above.",
             "%s: nothing matches the selection", label);
    else if (answered)
        fail(error, "Check --db, or push some traces first.", "%s: the database holds no profiles", label);
    return false;
}

static bool read_profile(struct influx *influx, const struct pull_settings *settings, struct profile *profile,
                         struct error *error)
{
    struct arena *arena = &profile->arena;
    const char *label = arena_print(arena, "%s (%s)", influx->settings->http.url, influx->settings->database);
    const char *names = NULL;
    bool is_known = false;
    progress_show("waiting for the sums of %s", label);
    for (size_t i = 0; i < COUNT_OF(layouts) && !profile->runs; i++) {
        names = arena_join(arena, names, ", ", layouts[i]->name);
        if (!is_wanted(settings, layouts[i]))
            continue;
        is_known = true;
        const char *condition = selection_condition(arena, &settings->selection, layouts[i]);
        if (!layouts[i]->read(&(struct pull){influx, condition, profile, label, error}))
            return false;
    }
    if (!is_known)
        return fail(error, arena_print(arena, "Choose from: %s.", names), "--layout cannot be '%s'",
                    settings->layout);
    return profile->runs || explain_emptiness(influx, settings, label, error);
}

bool pull_profile(struct influx *influx, const struct pull_settings *settings, struct error *error)
{
    const char *path = strcmp(settings->output, "-") == 0 ? NULL : settings->output;
    if (!path && isatty(STDOUT_FILENO))
        return fail(error, "Give -o a file.", "a trace is not for a terminal");
    struct output output;
    if (!output_check_spares_trace(path, true, error) || !output_open(&output, path, error))
        return false;
    SCOPED(profile_deinit) struct profile profile;
    profile_init(&profile);
    bool succeeded = read_profile(influx, settings, &profile, error);
    progress_hide();
    if (succeeded) {
        for (uint32_t i = 0; i < profile.notice_count; i++)
            say("%s: %s", notice_kind_names[profile.notices[i].kind], profile.notices[i].text);
        saved_write(output.stream, &profile);
    }
    return output_close(&output, succeeded, error);
}
