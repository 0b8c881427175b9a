#include "wrapper/pass_options.h"

#include <string.h>

#include "wrapper/passes.h"
#include "wrapper/settings/selection.h"
#include "wrapper/system_headers.h"

#define GCC_PLUGIN_OPTION "-fplugin-arg-iflame_gcc-"

static void add_values(struct words *choices, const char *name, struct words values)
{
    FOR_EACH (value, values)
        add(choices, format("%s=%s", name, value));
}

/* The options of wrapper/settings/selection.h that both passes take. */
static struct words common_choices(const struct compiler *compiler, const struct command *command,
                                   const struct settings *settings)
{
    struct words choices = {0};
    add_values(&choices, PASS_EXCLUDE, settings->excluded_names);
    add_values(&choices, PASS_EXCLUDE_FILE, settings->excluded_files);
    add_values(&choices, PASS_SYSTEM_FOLDER, system_patterns(compiler, command));
    if (settings->system_headers)
        add(&choices, PASS_COUNT_SYSTEM_HEADERS);
    if (settings->time_all)
        add(&choices, PASS_TIME_ALL);
    if (has_option(command, LIST("-finstrument-functions")))
        add(&choices, PASS_KEEP_HOOKS);
    return choices;
}

static void add_gcc_options(struct words *options, const struct command *command, struct words choices)
{
    add(options, "-finstrument-functions");
    /* Numerical code lives in loops of a few instructions. Counting code moves them, and one that comes to
     * lie across two cache lines can take a third longer. */
    if (command->fortran_sources.count)
        add(options, "-falign-loops=32");
    add_values(&choices, PASS_USERS_FOLDER, declared_system_patterns(command));
    FOR_EACH (choice, choices)
        add(options, format(GCC_PLUGIN_OPTION "%s", choice));
}

static void add_clang_options(struct words *options, const struct command *command, struct words choices)
{
    /* This way it does not displace the program's own -finstrument-functions. */
    add_each(options, LIST("-Xclang", "-finstrument-functions-after-inlining"));
    /* With aliases, an empty destructor is replaced by its base's, and would not be counted. */
    add_each(options, LIST("-Xclang", "-mno-constructor-aliases"));
    /* clang 14 can still be told to use a pipeline that loads no plugin. */
    if (has_option(command, LIST("-flegacy-pass-manager", "-fno-experimental-new-pass-manager")))
        add_each(options, LIST("-Xclang", "-fno-legacy-pass-manager"));
    /* The pass needs each function's place. For remarks, clang notes that even without debug information. */
    if (has_option(command, LIST("-g0", "-ggdb0")))
        add(options, "-Rpass=^iflame$");
    if (has_option(command, LIST("-finstrument-functions-after-inlining")))
        add(&choices, PASS_KEEP_LATE_HOOKS);
    FOR_EACH (argument, command->arguments)
        if (starts_with_any(argument, LIST("-fdebug-prefix-map=", "-ffile-prefix-map=")))
            add(&choices, format(PASS_PREFIX_MAP "%s", strchr(argument, '=')));
    /* A plain -mllvm would reach the linker too. */
    FOR_EACH (choice, choices)
        add_each(options, LIST("-Xclang", "-mllvm", "-Xclang", format("-" PASS_LLVM_OPTION "=%s", choice)));
}

struct words pass_compile_options(const struct compiler *compiler, const struct command *command,
                                  const struct settings *settings)
{
    struct words options = {0};
    const char *pass = find_pass(compiler, command);
    if (!pass)
        return options;
    /* clang reads LLVM's options after this has loaded the plugin, but before -fpass-plugin would. */
    add_each(&options, LIST(format("-fplugin=%s", pass), pass_build_option(pass)));
    struct words choices = common_choices(compiler, command, settings);
    if (is_clang(compiler)) {
        add(&options, format("-fpass-plugin=%s", pass));
        add_clang_options(&options, command, choices);
    } else {
        add_gcc_options(&options, command, choices);
    }
    return options;
}

struct words pass_link_options(const struct compiler *compiler, const struct command *command)
{
    struct words options = {0};
    const char *pass = is_clang(compiler) ? NULL : find_pass(compiler, command);
    if (pass)
        add_each(&options, LIST(format("-fplugin=%s", pass), GCC_PLUGIN_OPTION PASS_LINK_ONLY));
    return options;
}
