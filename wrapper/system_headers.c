#include "wrapper/system_headers.h"

#include <string.h>

#include "wrapper/support/path.h"
#include "wrapper/support/quoting.h"

static bool holds_a_source(const char *folder, const struct command *command)
{
    FOR_EACH (source, command->sources)
        if (path_below(absolute_path(source), absolute_path(folder)))
            return true;
    return false;
}

static struct words declared_system_folders(const struct command *command)
{
    struct words declared = split(getenv("C_INCLUDE_PATH"), ":");
    add_each(&declared, split(getenv("CPLUS_INCLUDE_PATH"), ":").items);
    add_each(&declared, command->system_folders.items);
    struct words folders = {0};
    FOR_EACH (folder, declared)
        if (*folder && !holds_a_source(folder, command))
            add(&folders, folder);
    return folders;
}

static void add_pattern(struct words *patterns, const char *folder)
{
    add_once(patterns, format("%s%s", folder, ends_with(folder, "/") ? "" : "/"));
}

struct words declared_system_patterns(const struct command *command)
{
    struct words patterns = {0}, declared = declared_system_folders(command);
    FOR_EACH (folder, declared) {
        add_pattern(&patterns, folder);
        /* gcc resolves the path of a system header where that makes it shorter. */
        add_pattern(&patterns, resolve_links(folder));
    }
    return patterns;
}

static struct words gcc_patterns(const struct compiler *compiler, const struct command *command)
{
    struct words patterns = {0};
    add_each(&patterns, LIST("/usr/include/", "/usr/local/include/"));
    const char *prefix = folder_of(folder_of(compiler->file));
    const char *triple = triple_in_name(compiler);
    struct words own = split("lib/gcc lib64/gcc lib/gcc-cross include/c++", " ");
    if (triple)
        add(&own, format("%s/include", triple));
    FOR_EACH (folder, own)
        if (path_exists(format("%s/%s", prefix, folder)))
            add_pattern(&patterns, absolute_path(format("%s/%s", prefix, folder)));
    /* A gcc that was moved, or that hides behind a script, spells its folders in ways not seen from here. */
    if (!equal(prefix, "/usr"))
        add_each(&patterns, LIST("/lib/gcc/", "/include/c++/"));

    struct words declared = declared_system_patterns(command);
    FOR_EACH (pattern, declared)
        add_once(&patterns, pattern);
    return patterns;
}

/* The words of the jobs that clang would run for the command. An empty C++ source is added, since the job for
 * a preprocessed source has no folders. */
static struct words clang_job_words(const struct compiler *compiler, const struct command *command)
{
    const char *jobs =
        ask_compiler(compiler, command->arguments,
                     LIST("-###", "-fsyntax-only", "-Qunused-arguments", "-xc++", "/dev/null"));
    struct words lines = split(jobs, "\n"), words = {0};
    FOR_EACH (line, lines)
        if (starts_with(line, " \""))
            add_each(&words, split_quoted(line).items);
    return words;
}

static struct words clang_patterns(const struct compiler *compiler, const struct command *command)
{
    struct words folders = declared_system_folders(command);
    struct words words = clang_job_words(compiler, command);
    for (size_t i = 1; i < words.count; i++) {
        const char *option = words.items[i - 1], *folder = words.items[i];
        /* A toolchain's configuration file can add folders with -isystem. */
        bool is_own = is_one_of(option, LIST("-internal-isystem", "-internal-externc-isystem")) ||
                      (equal(option, "-isystem") && !holds_a_source(folder, command));
        if (is_own && path_exists(folder))
            add(&folders, folder);
    }
    struct words patterns = {0};
    add_each(&patterns, LIST("/usr/include/", "/usr/local/include/"));
    FOR_EACH (folder, folders) {
        add_pattern(&patterns, absolute_path(folder));
        add_pattern(&patterns, absolute_path(resolve_links(folder)));
    }
    return patterns;
}

struct words system_patterns(const struct compiler *compiler, const struct command *command)
{
    return is_clang(compiler) ? clang_patterns(compiler, command) : gcc_patterns(compiler, command);
}

struct words gcc_cxx_library_patterns(const struct compiler *compiler, const struct command *command)
{
    const char *answer =
        ask_compiler(compiler, command->target_options, LIST("-E", "-v", "-xc++", "/dev/null"));
    /* Each folder that gcc searches has a line that starts with a space. */
    struct words lines = split(answer, "\n"), patterns = {0};
    FOR_EACH (line, lines) {
        const char *folder = after(line, " ");
        if (folder && strstr(folder, "/c++") && path_exists(folder) && !holds_a_source(folder, command)) {
            add_pattern(&patterns, folder);
            add_pattern(&patterns, resolve_links(folder));
        }
    }
    return patterns;
}
