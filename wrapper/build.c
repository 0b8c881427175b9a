#include "wrapper/build.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wrapper/clang_jobs.h"
#include "wrapper/gcc_redefinitions.h"
#include "wrapper/gcc_stage.h"
#include "wrapper/layout.h"
#include "wrapper/link.h"
#include "wrapper/pass_options.h"
#include "wrapper/path.h"
#include "wrapper/quoting.h"
#include "wrapper/system_headers.h"
#include "wrapper/tokens.h"

#define DEBUG_LINES_OPTION "-g1"

enum method {
    DIRECT,      /* one run of the compiler does it all */
    GCC_CHECKED, /* the same, unless the object shows the need for the next; see gcc_redefinitions.h */
    GCC_STAGES,  /* see gcc_stage.h */
    CLANG_JOBS,  /* see clang_jobs.h */
};

struct plan {
    const struct compiler *compiler;
    const struct command *command;
    const struct settings *settings;
    struct additions additions;
    struct words system_patterns;
    enum method method;
    bool has_pass;
};

/* The word is looked for in any case, since a macro often stands for the attribute. */
static bool may_have_naked_function(const struct command *command)
{
    FOR_EACH (source, command->sources) {
        const char *content = is_regular_file(source) ? read_file(source) : NULL;
        if (!content || !strcasestr(content, "naked"))
            continue;
        for (struct token token = first_token(content); token.kind != TOKEN_END; token = next_token(token))
            if (token.kind != TOKEN_OTHER && strcasestr(copy(token.start, token.length), "naked"))
                return true;
    }
    return false;
}

/* The one object of machine code that the command makes from a file, or null. */
static const char *only_object(const struct command *command)
{
    if (command->goal != GOAL_COMPILE || command->sources.count != 1 || command->optimizes_at_link ||
        has_option(command, LIST("-S")) || !is_regular_file(command->sources.items[0]))
        return NULL;
    if (command->output)
        return equal(command->output, "-") ? NULL : command->output;
    const char *name = base_name(command->sources.items[0]);
    return format("%.*s.o", (int)(strrchr(name, '.') ? (size_t)(strrchr(name, '.') - name) : strlen(name)),
                  name);
}

static enum method add_gcc_flags(struct plan *plan)
{
    const struct settings *settings = plan->settings;
    struct words *after = &plan->additions.after;
    if (!settings->system_headers)
        plan->system_patterns = system_patterns(plan->compiler, plan->command);
    FOR_EACH (pattern, plan->system_patterns)
        add(after, exclude_file_option(pattern));
    /* These would count each use of a thread_local variable as calls. The names are reserved. */
    add(after, "-finstrument-functions-exclude-function-list=_ZTW,__tls_init");
    /* gcc folds virtual functions that differ only in their own address, which is all that the hooks get. */
    add(after, "-fno-ipa-icf");
    /* The assembler's input leaves dependencies and precompiled headers alone, but is lost under LTO. */
    if (plan->command->optimizes_at_link)
        add_each(after, LIST("-include", support_file("link_guard.h")));
    else
        add_each(after, LIST("-Xassembler", support_file("link_guard.s")));

    bool needs_marks = settings->excluded_names.count || settings->excluded_files.count ||
                       patterns_may_overreach(plan->system_patterns, plan->command) ||
                       may_have_naked_function(plan->command);
    if (needs_marks)
        return GCC_STAGES;
    if (!plan->command->has_c_source || settings->system_headers)
        return DIRECT;
    return only_object(plan->command) ? GCC_CHECKED : GCC_STAGES;
}

static bool add_pass(struct plan *plan)
{
    const char *option = pass_option(plan->compiler, plan->command);
    if (option)
        add(&plan->additions.before, option);
    return plan->has_pass = option != NULL;
}

static void add_compile_flags(struct plan *plan)
{
    const struct command *command = plan->command;
    if (command->needs_preprocessor) {
        add(&plan->additions.before, "-DIFLAME_ENABLED");
        add_each(&plan->additions.after, LIST("-idirafter", header_folder()));
    }
    if (command->goal == GOAL_PREPROCESS || has_option(command, LIST("-fsyntax-only", "--analyze")))
        return;
    if (!command->chooses_debug_level)
        add(&plan->additions.before, DEBUG_LINES_OPTION);
    /* Without this, clang's line tables give an inlined function neither its linkage name nor its file. */
    if (is_clang(plan->compiler))
        add(&plan->additions.before, "-fdebug-info-for-profiling");
    if (plan->settings->no_hooks)
        return;
    add(&plan->additions.before, "-finstrument-functions");
    if (!plan->settings->no_pass && add_pass(plan)) {
        add_each(&plan->additions.before, pass_arguments(plan->compiler, command, plan->settings).items);
        return;
    }
    add(&plan->additions.after, "-fno-omit-frame-pointer");
    enum method method = is_clang(plan->compiler) ? CLANG_JOBS : add_gcc_flags(plan);
    plan->method = has_option(command, LIST("-###")) ? DIRECT : method;
}

/* ccache can store only what one compiler command makes, so it is given the wrapper as its compiler, with
 * every setting on the command line where it sees them. */
static _Noreturn void build_through_ccache(const struct plan *plan, const char *ccache)
{
    struct stat status = {0};
    stat(plan->compiler->file, &status);
    struct settings settings = *plan->settings;
    settings.compiler = join_quoted(LIST(plan->compiler->without_ccache));
    struct words command = {0};
    add_each(&command,
             LIST(ccache, own_path(),
                  format(CACHED_OPTION "%lld-%lld", (long long)status.st_size, (long long)status.st_mtime)));
    add_each(&command, settings_as_options(&settings).items);
    if (!plan->command->chooses_debug_level)
        add(&command, DEBUG_LINES_OPTION);
    add_each(&command, plan->command->arguments.items);
    setenv("CCACHE_COMPILERTYPE", plan->method == CLANG_JOBS ? "clang" : "gcc", 1);
    finish_with(command);
}

/* Whether a warning can fail the command, which can then be run again. */
static bool is_strict_and_repeatable(const struct command *command)
{
    bool is_strict = false;
    FOR_EACH (argument, command->arguments)
        is_strict |= starts_with(argument, "-Werror");
    FOR_EACH (source, command->sources)
        is_strict &= is_regular_file(source);
    return is_strict && command->goal != GOAL_PREPROCESS && command->sources.count &&
           !(command->output && equal(command->output, "-"));
}

/* Hook calls hide facts from gcc's optimizer, which then warns of such things as uninitialized variables.
 * So after a failure the verdict is that of a run without hooks, and `arguments` gains -w if it passes. */
static struct outcome run_strict_gcc(const struct plan *plan, struct words *arguments)
{
    struct words command = compiler_with(plan->compiler, arguments->items);
    struct outcome outcome = run(command, RUN_HELD);
    if (outcome.status == 0) {
        fputs(outcome.messages, stderr);
        return outcome;
    }
    add(&command, "-fno-instrument-functions");
    outcome = run(command, RUN_COPIED);
    if (outcome.status != 0)
        return outcome;
    /* If the last run fails too, make must not find an object without hooks. */
    const char *object = only_object(plan->command);
    if (object && is_regular_file(object))
        unlink(object);
    add(arguments, "-w");
    return run(compiler_with(plan->compiler, arguments->items), RUN_COPIED);
}

static _Noreturn void build_and_check(const struct plan *plan, struct words arguments)
{
    int status = is_strict_and_repeatable(plan->command)
                     ? run_strict_gcc(plan, &arguments).status
                     : run(compiler_with(plan->compiler, arguments.items), RUN_SHOWN).status;
    if (status == 0 && object_may_lack_hooks(only_object(plan->command))) {
        add_each(&arguments, LIST("-wrapper", stage_option(plan->settings, plan->system_patterns)));
        run_quietly(compiler_with(plan->compiler, arguments.items));
    }
    exit(status);
}

void build(const struct compiler *compiler, const struct command *command, const struct settings *settings)
{
    struct plan plan = {.compiler = compiler, .command = command, .settings = settings};
    if (command->sources.count && links_without_libc(command))
        say("warning: %s is built without profiling: the runtime needs the C library, so add -lc",
            command->sources.items[0]);
    else if (command->sources.count)
        add_compile_flags(&plan);
    if (plan.method > GCC_CHECKED && command->goal == GOAL_COMPILE && compiler->ccache)
        build_through_ccache(&plan, compiler->ccache);

    /* Any object may hold code for link-time optimization, whose markers are lowered only now. */
    if (command->goal == GOAL_LINK && !plan.has_pass && add_pass(&plan))
        add(&plan.additions.before, pass_link_only_argument());
    mark_in_use(compiler);
    add_runtime(&plan.additions, compiler, command, settings->no_hooks);
    struct words arguments = plan.additions.before;
    add_each(&arguments, command->arguments.items);
    add_each(&arguments, plan.additions.after.items);
    if (plan.method == GCC_CHECKED)
        build_and_check(&plan, arguments);
    if (plan.method == GCC_STAGES)
        add_each(&arguments, LIST("-wrapper", stage_option(settings, plan.system_patterns)));
    bool is_strict = is_strict_and_repeatable(command) && !is_clang(compiler) && !settings->no_hooks;
    if (plan.method != CLANG_JOBS && command->goal != GOAL_LINK && !is_strict)
        finish_with(compiler_with(compiler, arguments.items));

    struct outcome outcome = plan.method == CLANG_JOBS
                                 ? run_clang_jobs(compiler, command, arguments, settings)
                             : is_strict ? run_strict_gcc(&plan, &arguments)
                                         : run(compiler_with(compiler, arguments.items), RUN_COPIED);
    if (outcome.status != 0 && command->goal == GOAL_LINK)
        explain_link_failure(command, outcome.messages);
    exit(outcome.status);
}
