#include "wrapper/clang_jobs.h"

#include <string.h>
#include <unistd.h>

#include "wrapper/ir_edit.h"
#include "wrapper/path.h"
#include "wrapper/quoting.h"
#include "wrapper/system_headers.h"

static const char *const code_actions[] = {"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc", NULL};

struct driver {
    const struct compiler *compiler;
    const struct command *command;
    const struct settings *settings;
    struct words jobs;   /* each as clang printed it */
    struct words others; /* the rest of what it printed */
};

/* A job's line starts with a space and a quote, and its words may hold line ends. */
static void read_jobs(struct driver *driver, const char *listing)
{
    while (*listing) {
        bool is_job = starts_with(listing, " \"");
        const char *end = listing;
        for (bool quoted = false; *end && (quoted || *end != '\n'); end++) {
            if (quoted && end[0] == '\\' && end[1])
                end++;
            else
                quoted ^= is_job && *end == '"';
        }
        add(is_job ? &driver->jobs : &driver->others, copy(listing, (size_t)(end - listing)));
        listing = *end ? end + 1 : end;
    }
}

static bool is_front_end(struct words job)
{
    return job.count > 1 && starts_with(job.items[1], "-cc1");
}

/* Such a job ends with -x, the language and the source. */
static bool compiles_source(struct words job)
{
    return is_front_end(job) && job.count > 4 && equal(job.items[job.count - 3], "-x") &&
           is_one_of(job.items[job.count - 2],
                     LIST("c", "c++", "cpp-output", "c++-cpp-output", "c++-module", "pcm")) &&
           without_options(job, code_actions, NULL).count < job.count;
}

static struct words job_with(struct words job, const char *const *more)
{
    struct words result = {0};
    for (size_t i = 0; i + 3 < job.count; i++)
        add(&result, job.items[i]);
    add_each(&result, more);
    return result;
}

static struct ir_edit plan_edit(const struct driver *driver, struct words job)
{
    struct ir_edit edit = {
        .exclusions = make_exclusions(driver->settings),
        .source = job.items[job.count - 1],
        .system_folders = declared_system_folders(driver->command),
        .drops_debug_info = true,
        .optimizes_at_link = driver->command->optimizes_at_link,
    };
    add_each(&edit.system_folders, LIST("/usr/include", "/usr/local/include"));
    for (size_t i = 0; i + 1 < job.count; i++) {
        const char *word = job.items[i];
        if (is_one_of(word, LIST("-internal-isystem", "-internal-externc-isystem")))
            add(&edit.system_folders, job.items[i + 1]);
        if (starts_with(word, "-fdebug-prefix-map="))
            add(&edit.prefix_maps, strchr(word, '=') + 1);
        edit.drops_debug_info &= !starts_with(word, "-debug-info-kind=");
    }
    return edit;
}

static struct outcome emit_ir(struct words job, const struct ir_edit *edit, const char *path)
{
    /* With aliases, an empty destructor is replaced by its base's, and would not be counted. */
    job = without_options(job, LIST("-mconstructor-aliases"), LIST("-o"));
    struct words command = job_with(without_options(job, code_actions, NULL),
                                    LIST("-emit-llvm", "-disable-llvm-passes", "-o", path));
    if (edit->drops_debug_info)
        add(&command, "-debug-info-kind=line-tables-only");
    add_each(&command, job.items + job.count - 3);
    return run(command, RUN_HELD);
}

static struct words compile_ir_command(struct words job, const char *path)
{
    /* The front end has dealt with these, and the reader of textual IR refuses to discard names. */
    return job_with(without_options(job, LIST("-discard-value-names", "-v"),
                                    LIST("-dependency-file", "-serialize-diagnostic-file", "-include-pch")),
                    LIST("-x", "ir", path));
}

static int compile_source(const struct driver *driver, struct words job)
{
    struct ir_edit edit = plan_edit(driver, job);
    const char *emitted = temporary_path("emitted.ll");
    const char *edited = temporary_path("edited.ll");
    struct outcome front = emit_ir(job, &edit, emitted);
    if (front.status != 0) {
        fputs(front.messages, stderr);
        return front.status;
    }
    edit_ir(&edit, emitted, edited);
    struct outcome back = run(compile_ir_command(job, edited), RUN_HELD);
    if (!*back.messages || !is_regular_file(edit.source) || equal(option_value(job, "-o"), "-")) {
        fprintf(stderr, "%s%s", front.messages, back.messages);
        return back.status;
    }
    /* Without the source, the back end's messages lack their places. The whole job gives the true ones,
     * and its output is then replaced. */
    int status = run(job, RUN_SHOWN).status;
    if (status != 0)
        return status;
    back = run(compile_ir_command(job, edited), RUN_HELD);
    if (back.status != 0)
        fputs(back.messages, stderr);
    return back.status;
}

/* Says what the driver would have said, under the name that it gives itself. */
static void report_failed_tool(const struct driver *driver, bool is_linker, int status)
{
    const char *complaint = run(compiler_with(driver->compiler, NULL), RUN_QUERIED).messages;
    fprintf(stderr, "%.*s: error: %s command failed with exit code %d (use -v to see invocation)\n",
            (int)strcspn(complaint, ":"), complaint, is_linker ? "linker" : "assembler", status);
}

static struct outcome run_job(const struct driver *driver, struct words job, bool is_linker)
{
    if (compiles_source(job))
        return (struct outcome){compile_source(driver, job), ""};
    struct outcome outcome = run(job, is_linker ? RUN_COPIED : RUN_SHOWN);
    if (outcome.status != 0 && !is_front_end(job))
        report_failed_tool(driver, is_linker, outcome.status);
    return outcome;
}

/* Like the driver, goes on after a failure with the jobs that do not need what is missing. */
static struct outcome run_jobs(const struct driver *driver)
{
    bool is_verbose = has_option(driver->command, LIST("-v", "--verbose"));
    FOR_EACH (line, driver->others)
        if (is_verbose || strstr(line, "warning: ") || strstr(line, "note: "))
            fprintf(stderr, "%s\n", line);

    struct outcome result = {0, ""};
    struct words missing = {0};
    for (size_t i = 0; i < driver->jobs.count; i++) {
        struct words job = split_quoted(driver->jobs.items[i]);
        bool failed = without_options(job, missing.items, NULL).count < job.count;
        if (!failed) {
            if (is_verbose)
                fprintf(stderr, " \"%s\" %s\n", job.items[0], join_quoted(job.items + 1));
            bool is_linker = driver->command->goal == GOAL_LINK && i + 1 == driver->jobs.count;
            struct outcome outcome = run_job(driver, job, is_linker);
            failed = outcome.status != 0;
            result = result.status ? result : outcome;
        }
        const char *output = option_value(job, "-o");
        if (failed && output && !equal(output, "-")) {
            add(&missing, output);
            if (is_regular_file(output) && (is_front_end(job) || *result.messages))
                unlink(output);
        }
    }
    return result;
}

struct outcome run_clang_jobs(const struct compiler *compiler, const struct command *command,
                              struct words arguments, const struct settings *settings)
{
    struct driver driver = {.compiler = compiler, .command = command, .settings = settings};
    struct words whole = compiler_with(compiler, arguments.items);
    /* The files between the jobs are then the wrapper's to remove. */
    setenv("TMPDIR", temporary_folder(), 1);
    struct words query = compiler_with(compiler, arguments.items);
    add(&query, "-###");
    struct outcome listing = run(query, RUN_HELD);
    read_jobs(&driver, listing.messages);

    bool is_refused = listing.status != 0;
    FOR_EACH (line, driver.others)
        is_refused |= strstr(line, "error: ") != NULL;
    bool needs_edit = false;
    FOR_EACH (job, driver.jobs)
        needs_edit |= compiles_source(split_quoted(job));
    if (is_refused || !needs_edit)
        return run(whole, RUN_COPIED);

    /* Only a real run of the driver writes the entry for a compilation database. */
    FOR_EACH (argument, arguments)
        if (starts_with(argument, "-MJ"))
            run(whole, RUN_QUERIED);
    return run_jobs(&driver);
}
