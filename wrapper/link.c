#include "wrapper/link.h"

#include <fnmatch.h>
#include <regex.h>
#include <string.h>

#include "wrapper/layout.h"
#include "wrapper/path.h"
#include "wrapper/process.h"
#include "wrapper/tokens.h"

static bool linker_gets(const struct command *command, const char *const *patterns)
{
    for (; *patterns; patterns++)
        FOR_EACH (word, command->linker_words)
            if (fnmatch(*patterns, word[0] == '-' ? word : base_name(word), 0) == 0)
                return true;
    return false;
}

/* Which of the runtime's archives fits, or null. */
static const char *runtime_kind(const struct command *command)
{
    if (command->goal != GOAL_LINK || has_option(command, LIST("-r")) ||
        linker_gets(command, LIST("-r", "-i", "-Ur", "--relocatable")))
        return NULL;
    if (has_option(command, LIST("-shared", "--shared")) ||
        linker_gets(command, LIST("-shared", "--shared", "-Bshareable")))
        return "module";
    return has_option(command, LIST("-static", "--static", "-static-pie", "--static-pie")) ? "static"
                                                                                           : "dynamic";
}

static bool leaves_out_libc(const struct command *command)
{
    return has_option(command, LIST("-nostdlib", "-nodefaultlibs", "-nolibc")) &&
           !linker_gets(command, LIST("-lc", "-l:libc.*", "libc.a", "libc.so*"));
}

bool links_without_libc(const struct command *command)
{
    const char *kind = runtime_kind(command);
    return kind && !equal(kind, "module") && leaves_out_libc(command);
}

/* -Xlinker, unlike -Wl, takes a path with commas, and unlike a plain input, -x does not apply to it. */
static void add_for_linker(struct words *arguments, const char *word)
{
    add_each(arguments, LIST("-Xlinker", word));
}

/* An object that tells a shared library where to find the runtime when its host has none. */
static const char *make_path_object(const struct compiler *compiler, const struct command *command,
                                    const char *runtime)
{
    const char *source = temporary_path("iflame_runtime_path.c");
    /* libtool takes each ".o" in a verbose link for one of the compiler's own, and asks for it later. */
    const char *object = temporary_path("iflame_runtime_path.elf");
    FILE *file = create_file(source);
    fputs("extern const char iflame_runtime_path[] __attribute__((visibility(\"hidden\")));\n"
          "const char iflame_runtime_path[] = \"",
          file);
    for (; *runtime; runtime++)
        fprintf(file, "\\%03o", (unsigned char)*runtime);
    fputs("\";\n", file);
    finish_file(file, source);

    struct words compile = compiler_with(compiler, command->target_options.items);
    add_each(&compile, LIST("-w", "-fPIC", "-c", "-xc", source, "-o", object));
    run_quietly(compile);
    return object;
}

/* A C++ library that is searched before the runtime's second mention would not be searched again. */
static bool has_early_cxx_library(const struct command *command)
{
    return linker_gets(command, LIST("-lstdc++", "-lc++", "-lc++abi", "-lsupc++", "-l:libstdc++.*",
                                     "-l:libc++.*", "libstdc++.*", "libc++.*", "libc++abi.*", "libsupc++.*"));
}

/* gold applies --wrap to a shared library's references too. So a library in C++, such as jemalloc, would draw
 * the wrapper of the personality routine into a C program, which has no C++ library for it. */
static bool must_leave_personality(const struct compiler *compiler, const struct command *command)
{
    return has_option(command, LIST("-fuse-ld=gold")) && equal(runtime_kind(command), "dynamic") &&
           !compiler->is_for_cxx && !strstr(base_name(compiler->path), "++") &&
           !has_early_cxx_library(command);
}

static void add_listed_arguments(struct words *arguments, const char *path, const char *but)
{
    struct words listed = split(read_or_fail(path), "\n");
    FOR_EACH (argument, listed)
        if (!equal(argument, but))
            add(arguments, format("-Wl,%s", argument));
}

void add_runtime(struct additions *additions, const struct compiler *compiler, const struct command *command,
                 bool no_hooks)
{
    const char *kind = runtime_kind(command);
    if (!kind || links_without_libc(command))
        return;
    const char *cpu = target_cpu(compiler, command);
    const char *folder = runtime_folder(cpu);
    const char *archive = format("%s/libiflame-%s.a", folder, kind);
    if (!path_exists(archive))
        fail(
            "there is no runtime for %s: %s is missing; build iflame for that CPU and copy its runtime to %s",
            cpu, archive, folder);

    struct words *before = &additions->before;
    add_for_linker(before, "--build-id");
    add_for_linker(before, "--defsym=" IFLAME_LINK_GUARD_SYMBOL "=iflame_anchor");
    add_listed_arguments(before, format("%s/%s.args", folder, kind),
                         must_leave_personality(compiler, command) ? "--wrap=__gxx_personality_v0" : "");
    if (no_hooks && !equal(kind, "module")) {
        add_listed_arguments(before, format("%s/%s-threads.args", folder, kind), "");
        add_for_linker(before, format("%s/libiflame-%s-threads.a", folder, kind));
    }
    if (!equal(kind, "module")) {
        add_listed_arguments(before, format("%s/%s-libc.args", folder, kind), "");
        /* After the program's libraries, whose own definitions of these names must win. */
        add_for_linker(&additions->after, format("%s/libiflame-%s-libc.a", folder, kind));
    }
    if (has_early_cxx_library(command))
        add(before, "-Wl,-u,__wrap___gxx_personality_v0");
    if (equal(kind, "module"))
        add_for_linker(before, make_path_object(compiler, command, format("%s/libiflame.so", folder)));
    add_for_linker(before, archive);

    add_for_linker(&additions->after, archive);
    /* GNU ld may drop the C++ library with the last use that LTO removes, and then want operator new for the
     * runtime's weak reference. */
    if (compiler->is_for_cxx && command->optimizes_at_link && equal(kind, "dynamic"))
        add_for_linker(&additions->after, "--no-as-needed");
    /* A shared library will find the C library in its host anyway. */
    if (leaves_out_libc(command))
        add(&additions->after, "-lc");
    /* Functions that were folded into one would be counted as one. mold ignores a later --icf=safe. */
    if (linker_gets(command, LIST("--icf=all", "-icf=all")) ||
        (linker_gets(command, LIST("--icf")) && linker_gets(command, LIST("all"))))
        add_for_linker(&additions->after, "--icf=none");
}

static struct words undefined_c_names(const char *messages)
{
    static const char *const leads[] = {"undefined reference to ",
                                        "undefined symbol: ", "undefined hidden symbol: "};
    struct words names = {0};
    for (size_t i = 0; i < LENGTH(leads); i++) {
        for (const char *at = messages; (at = strstr(at, leads[i]));) {
            at += strlen(leads[i]);
            at += strspn(at, "`'");
            const char *name = copy(at, word_length(at));
            if (*name && strchr("'\n", at[strlen(name)]))
                add_once(&names, name);
        }
    }
    return names;
}

static bool defines_inline(const char *source, const char *name)
{
    regex_t definition;
    if (regcomp(&definition, format("inline[^;{}#]*\\b%s *\\([^;{}]*\\{", name),
                REG_EXTENDED | REG_ICASE | REG_NOSUB))
        return false;
    bool found = regexec(&definition, source, 0, NULL, 0) == 0;
    regfree(&definition);
    return found;
}

/* Adds to `files` the headers that `source`, the text of `path`, includes from the user's folders. */
static void add_includes(struct words *files, const char *path, const char *source,
                         const struct command *command)
{
    struct words folders = {0};
    add_each(&folders, LIST(folder_of(path), format("%s/../include", folder_of(path))));
    add_each(&folders, command->user_folders.items);
    for (const char *at = source; (at = strstr(at, "#include"));) {
        at += strlen("#include");
        at += strspn(at, " \t\"<");
        FOR_EACH (folder, folders) {
            const char *header = absolute_path(format("%s/%.*s", folder, (int)strcspn(at, "\">\n"), at));
            if (is_regular_file(header))
                add_once(files, resolve_links(header));
        }
    }
}

void explain_link_failure(const struct command *command, const char *messages)
{
    if (links_without_libc(command) && strstr(messages, IFLAME_LINK_GUARD_SYMBOL)) {
        say("note: the runtime needs the C library; add -lc, or compile this program with the plain "
            "compiler");
        return;
    }
    /* The linker names the source file of each reference. */
    struct words mentions = split(messages, " \n:()");
    add_each(&mentions, command->sources.items);
    struct words files = {0};
    FOR_EACH (path, mentions)
        if ((ends_with(path, ".c") || ends_with(path, ".h")) && is_regular_file(path))
            add_once(&files, resolve_links(path));
    struct words names = undefined_c_names(messages);
    for (size_t i = 0; i < files.count && names.count; i++) {
        const char *path = files.items[i];
        const char *source = read_file(path);
        if (!source)
            continue;
        add_includes(&files, path, source, command);
        FOR_EACH (name, names)
            if (defines_inline(source, name))
                say("note: '%s' is inline in %s with no external definition, and counting its calls takes "
                    "its address; make it 'static inline', declare it 'extern' in one file, or compile with "
                    "--iflame-exclude=%s",
                    name, path, name);
    }
}
