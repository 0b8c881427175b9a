#include "wrapper/build.h"

#include <string.h>

#include "wrapper/called_hooks.h"
#include "wrapper/layout.h"
#include "wrapper/link.h"
#include "wrapper/link_failure.h"
#include "wrapper/pass_options.h"
#include "wrapper/support/process.h"

struct plan {
    const struct compiler *compiler;
    const struct command *command;
    const struct settings *settings;
    struct additions additions;
    bool has_pass;
};

static bool makes_code(const struct command *command)
{
    return command->goal != GOAL_PREPROCESS && !has_option(command, LIST("-fsyntax-only", "--analyze"));
}

/* clang and older gccs know few of these suffixes, and "main.d" is mostly a file of dependencies. */
static bool is_left_to_linker(const struct compiler *compiler, const char *path)
{
    if (kind_of_language(language_by_suffix(path)) != LANGUAGE_OTHER)
        return false; /* -x gave it its language */
    struct words question = {0};
    add_each(&question, LIST("env", "LC_ALL=C"));
    add_each(&question, compiler_with(compiler, LIST("-###", "-c", path)).items);
    const char *answer = run(question, RUN_QUERIED).messages;
    return strstr(answer, "linker input file unused") || strstr(answer, "'linker' input unused");
}

/* Warns of each source that cannot be counted, and returns whether the command has any that can. One command
 * cannot have both, since the options for counting would reach them all. */
static bool has_countable_sources(const struct plan *plan)
{
    const struct command *command = plan->command;
    struct words uncounted = {0};
    if (command->fortran_sources.count && !compiles_gnu_fortran(plan->compiler))
        add_each(&uncounted, command->fortran_sources.items);
    bool has_countable = command->sources.count > uncounted.count;
    FOR_EACH (source, command->other_sources)
        if (!is_left_to_linker(plan->compiler, source))
            add(&uncounted, source);
    if (plan->settings->no_hooks || !makes_code(command))
        return has_countable;
    FOR_EACH (source, uncounted) {
        const char *reason = is_one_of(source, command->other_sources.items)
                                 ? "iflame counts only C, C++, Objective-C and Fortran"
                                 : "iflame counts Fortran only with gfortran";
        if (has_countable)
            fail("%s needs a command of its own: %s", source, reason);
        say("warning: %s is built without counters: %s. To sample it and silence this, compile and link with "
            "--iflame-no-hooks",
            source, reason);
    }
    return has_countable;
}

static void add_compile_flags(struct plan *plan)
{
    const struct command *command = plan->command;
    if (command->needs_preprocessor || command->fortran_sources.count)
        add(&plan->additions.before, "-DIFLAME_ENABLED");
    if (command->needs_preprocessor)
        add_each(&plan->additions.after, LIST("-idirafter", header_folder()));
    if (!makes_code(command))
        return;
    if (!command->chooses_debug_level)
        add(&plan->additions.before, "-g1");
    /* Without this, clang's line tables give an inlined function neither its linkage name nor its file. */
    if (is_clang(plan->compiler))
        add(&plan->additions.before, "-fdebug-info-for-profiling");
    if (plan->settings->no_hooks)
        return;
    struct words pass = {0};
    if (!plan->settings->no_pass)
        pass = pass_compile_options(plan->compiler, command, plan->settings);
    plan->has_pass = pass.count > 0;
    if (plan->has_pass) {
        add_each(&plan->additions.before, pass.items);
        return;
    }
    if (is_clang(plan->compiler))
        add(&plan->additions.before, "-Xarch_host"); /* and so not for an offload target */
    add(&plan->additions.before, "-finstrument-functions");
    add_each(&plan->additions.after, called_hooks_options(plan->compiler, command, plan->settings).items);
}

static void respell_for_linker(struct words *arguments)
{
    struct words respelled = {0};
    for (size_t i = 0; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        add(&respelled, equal(word, "-Xlinker") ? format("-Wl,%s", arguments->items[++i]) : word);
    }
    *arguments = respelled;
}

/* A Fortran compiler such as flang may take neither -Xlinker nor the bit of C that a shared library needs. */
static void add_runtime_for_other_fortran(struct plan *plan)
{
    struct compiler for_c = find_compiler(NULL, LANGUAGE_C);
    add_runtime(&plan->additions, &for_c, plan->command, plan->settings->no_hooks);
    respell_for_linker(&plan->additions.before);
    respell_for_linker(&plan->additions.after);
    respell_for_linker(&plan->additions.before_libc);
}

void build(const struct compiler *compiler, const struct command *command, const struct settings *settings)
{
    struct plan plan = {.compiler = compiler, .command = command, .settings = settings};
    bool has_sources = has_countable_sources(&plan);
    if (has_sources && links_without_libc(command))
        say("warning: %s is built without profiling: the runtime needs the C library, so add -lc",
            command->sources.items[0]);
    else if (has_sources)
        add_compile_flags(&plan);

    bool compiles_for_samples = settings->no_hooks && has_sources && command->goal != GOAL_PREPROCESS;
    if ((command->goal == GOAL_LINK || compiles_for_samples) && !plan.has_pass)
        add_each(&plan.additions.before, pass_link_options(compiler, command).items);
    if (command->goal == GOAL_LINK && compiler->is_for_fortran && !compiles_gnu_fortran(compiler))
        add_runtime_for_other_fortran(&plan);
    else
        add_runtime(&plan.additions, compiler, command, settings->no_hooks);
    struct words arguments = with_additions(command, &plan.additions);
    if (command->goal != GOAL_LINK)
        finish_with(compiler_with(compiler, arguments.items));

    struct outcome outcome = run(compiler_with(compiler, arguments.items), RUN_COPIED);
    if (outcome.status != 0)
        explain_link_failure(compiler, command, settings, outcome.messages);
    exit(outcome.status);
}
