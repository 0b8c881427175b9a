#include "wrapper/pass_options.h"

#include <elf.h>
#include <string.h>
#include <sys/stat.h>

#include "wrapper/layout.h"
#include "wrapper/pass/selection.h"
#include "wrapper/path.h"
#include "wrapper/process.h"
#include "wrapper/system_headers.h"

#define PLUGIN "iflame_gcc"

static bool holds_all(const char *text, size_t size, struct words lines)
{
    FOR_EACH (line, lines)
        if (!memmem(text, size, line, strlen(line)))
            return false;
    return true;
}

/* A plugin uses the insides of the gcc whose headers it was built with, and may crash any other. The file has
 * that gcc's version and configuration, which its program holds and `gcc -v` prints. */
static bool fits(const struct compiler *compiler, const char *path)
{
    struct words lines = split(read_file(path), "\n");
    struct stat status;
    const char *program =
        lines.count && stat(compiler->file, &status) == 0 ? read_file(compiler->file) : NULL;
    if (!program || starts_with(program, ELFMAG))
        return program && holds_all(program, (size_t)status.st_size, lines);
    struct words question = {0};
    add_each(&question, LIST(compiler->without_ccache, "-v"));
    const char *answer = run(question, RUN_QUERIED).messages;
    return holds_all(answer, strlen(answer), lines);
}

const char *pass_option(const struct compiler *compiler, const struct command *command)
{
    if (is_clang(compiler))
        return NULL;
    const char *stem = format("%s/" PLUGIN, pass_folder(target_cpu(compiler, command)));
    return fits(compiler, format("%s.fits", stem)) ? format("-fplugin=%s.so", stem) : NULL;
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
