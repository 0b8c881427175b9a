#include "wrapper/build.h"

#include <string.h>
#include <sys/stat.h>

#include "wrapper/clang_jobs.h"
#include "wrapper/gcc_stage.h"
#include "wrapper/layout.h"
#include "wrapper/link.h"
#include "wrapper/path.h"
#include "wrapper/quoting.h"
#include "wrapper/system_headers.h"

#define DEBUG_LINES_OPTION "-g1"

enum method {
    DIRECT,     /* one run of the compiler does it all */
    GCC_STAGES, /* see gcc_stage.h */
    CLANG_JOBS, /* see clang_jobs.h */
};

struct plan {
    const struct compiler *compiler;
    const struct command *command;
    const struct settings *settings;
    struct additions additions;
    struct words system_patterns;
    enum method method;
};

/* The word is looked for in any case, since a macro often stands for the attribute. */
static bool may_have_naked_function(const struct command *command)
{
    FOR_EACH (source, command->sources) {
        const char *content = is_regular_file(source) ? read_file(source) : NULL;
        if (content && strcasestr(content, "naked"))
            return true;
    }
    return false;
}

static enum method add_gcc_flags(struct plan *plan)
{
    const struct settings *settings = plan->settings;
    struct words *after = &plan->additions.after;
    if (!settings->system_headers)
        plan->system_patterns = gcc_system_patterns(plan->compiler, plan->command);
    FOR_EACH (pattern, plan->system_patterns)
        add(after, exclude_file_option(pattern));
    /* The assembler's input leaves dependencies and precompiled headers alone, but is lost under LTO. */
    if (plan->command->optimizes_at_link)
        add_each(after, LIST("-include", support_file("link_guard.h")));
    else
        add_each(after, LIST("-Xassembler", support_file("link_guard.s")));

    bool needs_marks = settings->excluded_names.count || settings->excluded_files.count ||
                       patterns_may_overreach(plan->system_patterns, plan->command) ||
                       may_have_naked_function(plan->command);
    return needs_marks ? GCC_STAGES : DIRECT;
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
    add(&plan->additions.before, "-finstrument-functions");
    if (!command->chooses_debug_level)
        add(&plan->additions.before, DEBUG_LINES_OPTION);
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

void build(const struct compiler *compiler, const struct command *command, const struct settings *settings)
{
    struct plan plan = {.compiler = compiler, .command = command, .settings = settings};
    if (command->sources.count && links_without_libc(command))
        say("warning: %s is built without profiling: the runtime needs the C library, so add -lc",
            command->sources.items[0]);
    else if (command->sources.count)
        add_compile_flags(&plan);
    if (plan.method != DIRECT && command->goal == GOAL_COMPILE && compiler->ccache)
        build_through_ccache(&plan, compiler->ccache);

    mark_in_use(compiler);
    add_runtime(&plan.additions, compiler, command);
    struct words arguments = plan.additions.before;
    add_each(&arguments, command->arguments.items);
    add_each(&arguments, plan.additions.after.items);
    if (plan.method == GCC_STAGES)
        add_each(&arguments, LIST("-wrapper", stage_option(settings, plan.system_patterns)));
    if (plan.method != CLANG_JOBS && command->goal != GOAL_LINK)
        finish_with(compiler_with(compiler, arguments.items));

    struct outcome outcome = plan.method == CLANG_JOBS
                                 ? run_clang_jobs(compiler, command, arguments, settings)
                                 : run(compiler_with(compiler, arguments.items), RUN_COPIED);
    if (outcome.status != 0)
        explain_link_failure(command, outcome.messages);
    exit(outcome.status);
}
