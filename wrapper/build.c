#include "wrapper/build.h"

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

void build(const struct compiler *compiler, const struct command *command, const struct settings *settings)
{
    struct plan plan = {.compiler = compiler, .command = command, .settings = settings};
    if (command->sources.count && links_without_libc(command))
        say("warning: %s is built without profiling: the runtime needs the C library, so add -lc",
            command->sources.items[0]);
    else if (command->sources.count)
        add_compile_flags(&plan);

    bool compiles_for_samples =
        settings->no_hooks && command->sources.count && command->goal != GOAL_PREPROCESS;
    if ((command->goal == GOAL_LINK || compiles_for_samples) && !plan.has_pass)
        add_each(&plan.additions.before, pass_link_options(compiler, command).items);
    mark_in_use(compiler);
    add_runtime(&plan.additions, compiler, command, settings->no_hooks);
    struct words arguments = with_additions(command, &plan.additions);
    if (command->goal != GOAL_LINK)
        finish_with(compiler_with(compiler, arguments.items));

    struct outcome outcome = run(compiler_with(compiler, arguments.items), RUN_COPIED);
    if (outcome.status != 0)
        explain_link_failure(compiler, command, settings, outcome.messages);
    exit(outcome.status);
}
