#include "wrapper/compiler.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "wrapper/support/path.h"
#include "wrapper/support/process.h"
#include "wrapper/support/quoting.h"

/* The compilers that wrappers further up are waiting for. */
#define IN_USE_VARIABLE "IFLAME_INTERNAL_IN_USE"

static const struct {
    const char *variable, *packages, *names[4];
} defaults[] = {
    [LANGUAGE_C] = {"IFLAME_CC", "gcc or clang", {"cc", "gcc", "clang"}},
    [LANGUAGE_CXX] = {"IFLAME_CXX", "gcc or clang", {"c++", "g++", "clang++"}},
    [LANGUAGE_FORTRAN] = {"IFLAME_FC", "gfortran", {"gfortran", "f95"}},
};

static bool is_wrapper(const char *path)
{
    const char *file = resolve_links(path);
    return equal(file, own_path()) ||
           is_one_of(base_name(file), LIST("iflame-cc", "iflame-c++", "iflame-fortran"));
}

static bool is_ccache(const char *path)
{
    return equal(base_name(resolve_links(path)), "ccache");
}

/* The programs that `name` can mean, in the order of PATH. */
static struct words programs_named(const char *name)
{
    struct words places = {0};
    struct words folders = split(getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin", ":");
    if (strchr(name, '/'))
        add(&places, name);
    else
        FOR_EACH (folder, folders)
            add(&places, format("%s/%s", folder, name));
    struct words programs = {0};
    FOR_EACH (path, places)
        if (access(path, X_OK) == 0 && is_regular_file(path))
            add(&programs, path);
    return programs;
}

static const char *find_program(const char *name, bool skip_ccache)
{
    struct words in_use = split_quoted(getenv(IN_USE_VARIABLE));
    struct words programs = programs_named(name);
    FOR_EACH (path, programs)
        if (!is_wrapper(path) && !is_one_of(path, in_use.items) && !(skip_ccache && is_ccache(path)))
            return path;
    return NULL;
}

static bool is_named_like_compiler(const char *name)
{
    return fnmatch("*@(cc|++|clang|fort|flang|f77|f9[05])*", name, FNM_EXTMATCH) == 0;
}

static const char *find_default(enum language_kind language)
{
    /* Reached through a link that is named after a compiler, the wrapper stands in for that one. */
    const char *own_name = program_invocation_short_name;
    const char *path = is_named_like_compiler(own_name) ? find_program(own_name, false) : NULL;
    for (const char *const *name = defaults[language].names; !path && *name; name++)
        path = find_program(*name, false);
    if (!path)
        fail("no compiler found on PATH; install %s, or name one in %s", defaults[language].packages,
             defaults[language].variable);
    return path;
}

struct compiler find_compiler(const char *choice, enum language_kind language)
{
    const char *variable = defaults[language].variable;
    const char *text = choice ? choice : getenv(variable);
    struct compiler compiler = {.command = split_quoted(is_called_by_compiler() ? NULL : text),
                                .is_for_cxx = language == LANGUAGE_CXX,
                                .is_for_fortran = language == LANGUAGE_FORTRAN};
    if (!compiler.command.count)
        add(&compiler.command, find_default(language));

    const char **words = compiler.command.items;
    while (words[compiler.position + 1] && words[compiler.position + 1][0] != '-')
        compiler.position++;
    const char *name = words[compiler.position];
    const char *path = find_program(name, false);
    if (!path && !programs_named(name).count)
        fail("cannot find the compiler '%s'; install it, or correct %s", name,
             choice ? "--iflame-compiler" : variable);
    path = compiler.path = path ? path : find_default(language);
    /* Compilers print the name that they were called by, so it is kept if it leads to the same program. */
    struct words namesakes = programs_named(name);
    words[compiler.position] = namesakes.count && equal(namesakes.items[0], path) ? name : path;

    const char *behind_ccache = is_ccache(path) ? find_program(base_name(path), true) : NULL;
    compiler.without_ccache = behind_ccache ? behind_ccache : path;
    compiler.file = resolve_links(compiler.without_ccache);
    return compiler;
}

bool is_chosen_by_variable(enum language_kind language)
{
    return split_quoted(getenv(defaults[language].variable)).count > 0;
}

bool is_on_path(const char *name)
{
    return programs_named(name).count > 0;
}

bool is_called_by_compiler(void)
{
    return getenv(IN_USE_VARIABLE) != NULL;
}

void mark_in_use(const struct compiler *compiler)
{
    struct words in_use = split_quoted(getenv(IN_USE_VARIABLE));
    add(&in_use, compiler->path);
    setenv(IN_USE_VARIABLE, join_quoted(in_use.items), 1);
}

struct words compiler_with(const struct compiler *compiler, const char *const *arguments)
{
    struct words command = {0};
    for (size_t i = 0; i <= compiler->position; i++)
        add(&command, compiler->command.items[i]);
    add_each(&command, arguments);
    return command;
}

const char *ask_compiler(const struct compiler *compiler, struct words options, const char *const *question)
{
    struct words command = {0};
    add(&command, compiler->without_ccache);
    add_each(&command, options.items);
    add_each(&command, question);
    return run(command, RUN_QUERIED).messages;
}

/* Where "gcc", "clang++" or the like starts in a name such as x86_64-linux-gnu-gcc-12, or null. */
static const char *family_in(const char *name)
{
    static const char *const patterns[] = {"gcc", "g++", "gfortran", "clang", "clang++"};
    for (const char *part = name; part; part = strchr(part, '-') ? strchr(part, '-') + 1 : NULL)
        for (size_t i = 0; i < LENGTH(patterns); i++)
            if (equal(part, patterns[i]) || fnmatch(format("%s-[0-9]*", patterns[i]), part, 0) == 0)
                return part;
    return NULL;
}

bool is_clang(const struct compiler *compiler)
{
    const char *family = family_in(base_name(compiler->file));
    if (family)
        return starts_with(family, "clang");
    struct outcome macros = run(compiler_with(compiler, LIST("-dM", "-E", "-xc", "/dev/null")), RUN_QUERIED);
    return strstr(macros.messages, "#define __clang__ ") != NULL;
}

bool compiles_gnu_fortran(const struct compiler *compiler)
{
    const char *family = family_in(base_name(compiler->file));
    if (family)
        return !starts_with(family, "clang");
    /* MPI's commands take options of their own, such as -fc=, that choose the compiler. */
    struct words options = {0};
    add_each(&options, compiler->command.items + compiler->position + 1);
    return strstr(ask_compiler(compiler, options, LIST("-###", "-fsyntax-only", "-xf95", "/dev/null")),
                  "f951") != NULL;
}

bool is_cxx_driver(const struct compiler *compiler)
{
    return compiler->is_for_cxx || strstr(base_name(compiler->path), "++");
}

const char *triple_in_name(const struct compiler *compiler)
{
    /* clang takes its target from the name that it is called by. */
    const char *names[] = {base_name(compiler->file), base_name(compiler->path)};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *family = family_in(names[i]);
        const char *prefix =
            family && family > names[i] ? copy(names[i], (size_t)(family - names[i] - 1)) : "";
        if (strchr(prefix, '-'))
            return prefix;
    }
    return NULL;
}

static const char *cpu_of(const char *triple)
{
    static const char *const families[][2] = {
        {"i[3-6]86", "x86"}, {"amd64", "x86_64"},     {"arm64", "aarch64"},
        {"arm*", "arm"},     {"powerpc64*", "ppc64"}, {"ppc64*", "ppc64"},
        {"powerpc", "ppc"},  {"mips64*", "mips64"},   {"mips*", "mips"},
    };
    const char *cpu = copy(triple, strcspn(triple, "-\n"));
    for (size_t i = 0; i < LENGTH(families); i++)
        if (fnmatch(families[i][0], cpu, 0) == 0)
            return families[i][1];
    return cpu;
}

const char *target_cpu(const struct compiler *compiler, const struct command *command)
{
    const char *triple = command->target ? command->target : triple_in_name(compiler);
    if (!triple) {
        struct outcome machine = run(compiler_with(compiler, LIST("-dumpmachine")), RUN_QUERIED);
        triple = machine.status == 0 && strchr(machine.messages, '-') ? machine.messages : IFLAME_CPU;
    }
    const char *cpu = cpu_of(triple);
    static const char *const widths[][2] = {{"-m64", "x86_64"}, {"-m32", "x86"}, {"-mx32", "x32"}};
    if (is_one_of(cpu, LIST("x86", "x86_64")))
        FOR_EACH (option, command->target_options)
            for (size_t i = 0; i < LENGTH(widths); i++)
                if (equal(option, widths[i][0]))
                    cpu = widths[i][1];
    return cpu;
}
