#include "wrapper/pass_options.h"

#include "wrapper/pass/selection.h"
#include "wrapper/passes.h"
#include "wrapper/system_headers.h"

#define PLUGIN "iflame_gcc"

const char *pass_option(const struct compiler *compiler, const struct command *command)
{
    if (is_clang(compiler))
        return NULL;
    const char *pass = find_pass(compiler, command);
    return pass ? format("-fplugin=%s", pass) : NULL;
}

static void add_arguments(struct words *arguments, const char *name, struct words values)
{
    FOR_EACH (value, values)
        add(arguments, format("-fplugin-arg-" PLUGIN "-%s=%s", name, value));
}

struct words pass_arguments(const struct compiler *compiler, const struct command *command,
                            const struct settings *settings)
{
    struct words arguments = {0};
    add(&arguments, pass_build_option(find_pass(compiler, command)));
    add_arguments(&arguments, PASS_EXCLUDE, settings->excluded_names);
    add_arguments(&arguments, PASS_EXCLUDE_FILE, settings->excluded_files);
    add_arguments(&arguments, PASS_SYSTEM_FOLDER, system_patterns(compiler, command));
    add_arguments(&arguments, PASS_USERS_FOLDER, declared_system_patterns(command));
    if (settings->system_headers)
        add(&arguments, "-fplugin-arg-" PLUGIN "-" PASS_COUNT_SYSTEM_HEADERS);
    if (settings->time_all)
        add(&arguments, "-fplugin-arg-" PLUGIN "-" PASS_TIME_ALL);
    if (has_option(command, LIST("-finstrument-functions")))
        add(&arguments, "-fplugin-arg-" PLUGIN "-" PASS_KEEP_HOOKS);
    return arguments;
}

const char *pass_link_only_argument(void)
{
    return "-fplugin-arg-" PLUGIN "-" PASS_LINK_ONLY;
}
