#include "wrapper/link.h"

#include <fnmatch.h>
#include <string.h>

#include "wrapper/c_library.h"
#include "wrapper/layout.h"
#include "wrapper/support/path.h"
#include "wrapper/support/process.h"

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
    /* After a static C++ library, the driver itself goes back to shared ones. */
    bool ends_static_mode = !command->names_libc && has_option(command, LIST("-static-libstdc++"));
    bool is_static = (command->gets_static_libc && !ends_static_mode) ||
                     has_option(command, LIST("-static", "--static", "-static-pie", "--static-pie"));
    return is_static ? "static" : "dynamic";
}

static bool leaves_out_libc(const struct command *command)
{
    return has_option(command, LIST("-nostdlib", "-nodefaultlibs", "-nolibc")) && !command->names_libc;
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
    struct outcome outcome = run(compile, RUN_QUERIED);
    if (outcome.status != 0) {
        fputs(outcome.messages, stderr);
        exit(outcome.status);
    }
    return object;
}

/* A C++ library that is searched before the runtime's second mention would not be searched again. */
static bool has_early_cxx_library(const struct command *command)
{
    return linker_gets(command, LIST("-lstdc++", "-lc++", "-lc++abi", "-lsupc++", "-l:libstdc++.*",
                                     "-l:libc++.*", "libstdc++.*", "libc++.*", "libc++abi.*", "libsupc++.*"));
}

/* Its objects may be the first to need the personality routine, and they come after the runtime. */
static bool gets_static_cxx_library(const struct compiler *compiler, const struct command *command)
{
    return (has_option(command, LIST("-static-libstdc++")) || equal(runtime_kind(command), "static")) &&
           !has_option(command, LIST("-nostdlib", "-nostdlib++", "-nodefaultlibs")) &&
           is_cxx_driver(compiler);
}

/* gold applies --wrap to a shared library's references too. So a library in C++, such as jemalloc, would draw
 * the wrapper of the personality routine into a C program, which has no C++ library for it. */
static bool must_leave_personality(const struct compiler *compiler, const struct command *command)
{
    return has_option(command, LIST("-fuse-ld=gold")) && equal(runtime_kind(command), "dynamic") &&
           !is_cxx_driver(compiler) && !has_early_cxx_library(command);
}

static void add_listed_arguments(struct words *arguments, const struct command *command, const char *path,
                                 int glibc, const char *but)
{
    struct words listed = split(read_or_fail(path), "\n");
    FOR_EACH (argument, listed) {
        if (concerns_missing_function(glibc, argument))
            continue;
        if (!equal(argument, but))
            add(arguments, format("-Wl,%s", argument));
        /* Or lld would leave the program's own wrapper in its archive, and take the runtime's. */
        const char *wrapped = after(argument, "--wrap=");
        if (wrapped && linker_gets(command, LIST(argument, wrapped)))
            add(arguments, format("-Wl,-u,__wrap_%s", wrapped));
    }
}

static struct words *beside_libc(struct additions *additions, const struct command *command)
{
    return command->names_libc ? &additions->before_libc : &additions->after;
}

/* Just before libc, so that the program's own definitions of these names win. Where the command names libc,
 * objects may follow, and ours must be weak to yield to theirs. mold passes over a weak one, but it reads all
 * objects before it takes a strong one. The same goes if all of libpthread.a follows. */
static void add_libc_names(struct additions *additions, const struct command *command, const char *stem,
                           bool precedes_libpthread)
{
    if (!command->names_libc && !precedes_libpthread) {
        add_for_linker(&additions->after, format("%s.a", stem));
        return;
    }
    struct words *arguments = beside_libc(additions, command);
    add(arguments, "-Wl,--push-state,--no-whole-archive");
    add_for_linker(arguments, format("%s-weak.a", stem));
    add_for_linker(arguments, format("%s.a", stem));
    add(arguments, "-Wl,--pop-state");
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

    bool is_static = equal(kind, "static"), is_executable = !equal(kind, "module");
    int glibc = find_glibc(compiler, command, is_static);
    bool is_old = glibc < FIRST_GLIBC_IN_ONE_PIECE;
    struct words *before = &additions->before;
    additions->moves_libpthread = is_old && is_executable;
    if (is_old)
        add_old_glibc_options(before, glibc, is_static, is_executable);
    add_for_linker(before, "--build-id");
    add_for_linker(before, "--defsym=" IFLAME_LINK_GUARD_SYMBOL "=iflame_anchor");
    add_listed_arguments(before, command, format("%s/%s.args", folder, kind), glibc,
                         must_leave_personality(compiler, command) ? "--wrap=__gxx_personality_v0" : "");
    if (no_hooks && is_executable)
        add(before, "-Wl,-u,iflame_no_hooks");
    if (is_executable) {
        add_listed_arguments(before, command, format("%s/%s-libc.args", folder, kind), glibc, "");
        add_libc_names(additions, command, format("%s/libiflame-%s-libc", folder, kind), is_old && is_static);
    }
    if (is_static && (has_option(command, LIST("-fopenmp", "-fopenmp=libgomp")) ||
                      linker_gets(command, LIST("-lgomp", "-l:libgomp.a", "libgomp.a"))))
        add_listed_arguments(before, command, format("%s/static-openmp.args", folder), glibc, "");
    if (is_old)
        add_old_glibc_libraries(beside_libc(additions, command), is_static);
    if (has_early_cxx_library(command) || gets_static_cxx_library(compiler, command))
        add(before, "-Wl,-u,__wrap___gxx_personality_v0");
    if (!is_executable)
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

/* Takes a -Wl list apart, to put something before one of its pieces. */
static void add_list_with(struct words *arguments, const char *list, size_t piece, struct words inserted)
{
    struct words words = split(after(list, "-Wl,"), ",");
    for (size_t i = 0; i < words.count; i++) {
        add_each(arguments, i == piece ? inserted.items : NULL);
        add_for_linker(arguments, words.items[i]);
    }
}

struct words with_additions(const struct command *command, const struct additions *additions)
{
    struct command filtered;
    if (additions->moves_libpthread) {
        filtered = parse_command(without_libpthread(command->arguments));
        command = &filtered;
    }
    struct words arguments = {0};
    add_each(&arguments, additions->before.items);
    for (size_t i = 0; i < command->arguments.count; i++) {
        bool is_libc = command->names_libc && i == command->libc_at.argument;
        if (is_libc && command->libc_at.piece) {
            add_list_with(&arguments, command->arguments.items[i], command->libc_at.piece,
                          additions->before_libc);
        } else {
            add_each(&arguments, is_libc ? additions->before_libc.items : NULL);
            add(&arguments, command->arguments.items[i]);
        }
    }
    add_each(&arguments, additions->after.items);
    return arguments;
}
