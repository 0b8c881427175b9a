#include "wrapper/called_hooks.h"

#include <string.h>

#include "wrapper/layout.h"
#include "wrapper/source_search.h"
#include "wrapper/support/path.h"
#include "wrapper/system_headers.h"

enum { OLDEST_GCC_WITH_PASS = 12, OLDEST_CLANG_WITH_PASS = 14, FIRST_CLANG_TO_SPARE_NAKED = 19 };

struct job {
    const struct compiler *compiler;
    const struct command *command;
    const struct settings *settings;
    bool is_clang;
    bool is_cxx;
    struct words files; /* the sources and the user's headers */
    struct words options;
};

static long major_version(const struct compiler *compiler)
{
    return strtol(ask_compiler(compiler, (struct words){0}, LIST("-dumpversion")), NULL, 10);
}

const char *pass_remedy(const struct compiler *compiler, const struct command *command,
                        const struct settings *settings)
{
    const char *cpu = target_cpu(compiler, command);
    if (!is_one_of(cpu, LIST("x86_64", "aarch64")))
        return format("there is none for %s", cpu);
    if (settings->no_pass)
        return "leave out --iflame-no-pass";
    long version = major_version(compiler);
    bool for_clang = is_clang(compiler);
    if (version < (for_clang ? OLDEST_CLANG_WITH_PASS : OLDEST_GCC_WITH_PASS))
        return format("use gcc %d or clang %d, or a later one", OLDEST_GCC_WITH_PASS, OLDEST_CLANG_WITH_PASS);
    return format("install %s and run 'iflame-add-compiler %s'",
                  for_clang ? format("llvm-%ld-dev", version) : format("gcc-%ld-plugin-dev", version),
                  compiler->without_ccache);
}

static _Noreturn void refuse(const struct job *job, const char *what)
{
    fail("%s needs the compiler pass: %s", what, pass_remedy(job->compiler, job->command, job->settings));
}

/* The assembler's input leaves dependencies and precompiled headers alone, but it is lost under LTO, and
 * clang's assembler takes none. */
static void add_guard_and_note(struct job *job)
{
    const struct command *command = job->command;
    if (!job->is_clang && !command->optimizes_at_link && !has_option(command, LIST("-S", "--assemble"))) {
        add_each(&job->options, LIST(format("-Wa,--defsym,.Liflame_gcc=%ld", major_version(job->compiler)),
                                     "-Xassembler", support_file("link_guard.s")));
        return;
    }
    if (command->fortran_sources.count)
        refuse(job, format("%s is Fortran, so -flto or -S", command->fortran_sources.items[0]));
    if (command->preprocessed_source)
        refuse(job, format("%s is already preprocessed, so this command", command->preprocessed_source));
    const char *module =
        first_file_matching(command->sources, "^(export +)?module +[[:alpha:]_][[:alnum:]_.: ]*;|^module *;");
    if (job->is_cxx && module)
        refuse(job, format("%s is part of a C++20 module, so this command", module));
    add_each(&job->options, LIST("-include", support_file("link_guard.h")));
}

/* Hook calls destroy the arguments of a naked function. The search cannot tell which lines are compiled, so
 * it leaves the verdict to the preprocessor. */
static void refuse_naked_functions(struct job *job)
{
    bool has_one = false;
    FOR_EACH (file, job->files) {
        struct words lines = lines_matching(file, "(attribute|\\[\\[).*\\b(__)?naked(__)?\\b");
        FOR_EACH (line, lines)
            has_one |= !strstr(line, "no_instrument_function");
    }
    if (!has_one || !job->command->needs_preprocessor ||
        (job->is_clang && major_version(job->compiler) >= FIRST_CLANG_TO_SPARE_NAKED))
        return;
    const char *error =
        format("_Pragma(\"GCC error \\\"iflame: a naked function needs no_instrument_function "
               "on the same line, or the compiler pass: %s\\\"\")",
               pass_remedy(job->compiler, job->command, job->settings));
    add_each(&job->options, LIST(format("-Dnaked=%s", error), format("-D__naked__=%s", error)));
}

static const char *exclude_file_option(const char *pattern)
{
    struct words parts = split(pattern, ",");
    const char *option = format("-finstrument-functions-exclude-file-list=%s", parts.items[0]);
    for (size_t i = 1; i < parts.count; i++)
        option = format("%s\\,%s", option, parts.items[i]);
    return option;
}

static void add_gcc_options(struct job *job)
{
    /* gcc finds a pattern anywhere in a path, and places a C function in the system header that declares it.
     * So a pattern such as /usr/include/ would take functions of the user's, such as a malloc. */
    if (job->is_cxx && !job->settings->system_headers) {
        struct words patterns = gcc_cxx_library_patterns(job->compiler, job->command);
        FOR_EACH (pattern, patterns)
            add(&job->options, exclude_file_option(pattern));
    }
    /* These would count each use of a thread_local variable as calls. The names are reserved. */
    add(&job->options, "-finstrument-functions-exclude-function-list=_ZTW,__tls_init");
    /* gcc folds virtual functions that differ only in their own address, which is all that the hooks get. */
    add(&job->options, "-fno-ipa-icf");
    /* Hook calls hide from the optimizer that two conditions are the same. */
    add(&job->options, "-Wno-error=maybe-uninitialized");
}

static void add_clang_options(struct job *job)
{
    const struct command *command = job->command;
    /* clang calls no exit hook when an exception passes, and the runtime sees only real frames go. Newer
     * versions also inline a C99 inline function without its hooks. */
    add(&job->options, "-fno-inline");
    if (job->is_cxx && !has_option(command, LIST("-stdlib=libc++", "-nostdinc++", "-nostdinc")))
        add_each(&job->options, LIST("-isystem", support_file("no_pass")));
    /* gcc refuses such assembly where there is a frame pointer, but clang makes code that crashes. */
    const char *file = first_file_matching(job->files, "[:,][[:space:]]*\"%?[er]bp\"[^;]*\\)");
    if (file)
        say("warning: if assembly in %s overwrites the frame pointer, the program needs the compiler pass: "
            "%s",
            file, pass_remedy(job->compiler, command, job->settings));
}

struct words called_hooks_options(const struct compiler *compiler, const struct command *command,
                                  const struct settings *settings)
{
    struct job job = {
        .compiler = compiler,
        .command = command,
        .settings = settings,
        .is_clang = is_clang(compiler),
        .is_cxx = command->has_cxx_source || is_cxx_driver(compiler),
        .files = with_user_headers(command->sources, command),
    };
    if (settings->excluded_names.count || settings->excluded_files.count)
        refuse(&job, "excluding functions or files");
    if (has_option(command, LIST("-finstrument-functions")))
        refuse(&job, "-finstrument-functions, for hooks of the program's own,");
    add(&job.options, "-fno-omit-frame-pointer");
    /* The C library then offers no inline copies of its functions, which would count only some calls. */
    if (command->needs_preprocessor)
        add(&job.options, "-D__NO_INLINE__");
    add_guard_and_note(&job);
    refuse_naked_functions(&job);
    if (job.is_clang)
        add_clang_options(&job);
    else
        add_gcc_options(&job);
    return job.options;
}
