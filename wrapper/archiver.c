/* iflame-gcc-ar, iflame-gcc-ranlib, iflame-llvm-ar and iflame-llvm-ranlib. CMake takes the "iflame-" of a
 * wrapper's name for a cross compiler's prefix, and needs archivers of these names for link-time
 * optimization. Each runs the tool that can read the real compiler's intermediate code. */
#include "wrapper/compiler.h"
#include "wrapper/settings/settings.h"
#include "wrapper/support/path.h"
#include "wrapper/support/process.h"

#define TOOL IFLAME_FAMILY "-" IFLAME_JOB

static bool is_for_llvm(void)
{
    return equal(IFLAME_FAMILY, "llvm");
}

/* Its path, or the bare name if the compiler has no such program. */
static const char *program_of(const struct compiler *compiler, const char *name)
{
    struct words question = compiler_with(compiler, LIST(format("-print-prog-name=%s", name)));
    struct outcome answer = run(question, RUN_QUERIED);
    struct words lines = split(answer.messages, "\n");
    return answer.status == 0 && lines.count ? lines.items[lines.count - 1] : name;
}

/* The command is empty if the compiler has no tool of its own. */
static struct words tool_of(const struct compiler *compiler)
{
    struct words command = {0};
    if (is_for_llvm()) {
        const char *beside = format("%s/" TOOL, folder_of(compiler->file));
        const char *tool = path_exists(beside) ? beside : program_of(compiler, TOOL);
        add_each(&command, path_exists(tool) ? LIST(tool) : NULL);
        return command;
    }
    /* This is what gcc-ar does. Its own name is hard to tell behind a command such as mpicc. */
    const char *plugin = format("%s/liblto_plugin.so", folder_of(program_of(compiler, "lto-wrapper")));
    if (plugin[0] == '/' && path_exists(plugin))
        add_each(&command, LIST(program_of(compiler, IFLAME_JOB), "--plugin", plugin));
    return command;
}

/* Nothing tells which language the objects are in, so this takes the first compiler of the family that the
 * user has chosen. */
static struct words tool_of_chosen_compiler(void)
{
    struct settings settings = {0};
    read_environment_settings(&settings);
    struct compiler compilers[LANGUAGE_FORTRAN + 1];
    size_t count = 0;
    for (enum language_kind language = LANGUAGE_C; language <= LANGUAGE_FORTRAN; language++)
        if (settings.compiler || is_chosen_by_variable(language))
            compilers[count++] = find_compiler(settings.compiler, language);
    for (size_t i = 0; i < count; i++) {
        mark_in_use(&compilers[i]);
        if (is_clang(&compilers[i]) == is_for_llvm())
            return tool_of(&compilers[i]);
    }
    return (struct words){0};
}

int main(int count, char **values)
{
    struct words command = tool_of_chosen_compiler();
    /* With clang, CMake runs these for every library, even where LLVM's tools are not installed. */
    if (!command.count)
        add(&command, is_on_path(TOOL) ? TOOL : IFLAME_JOB);
    add_each(&command, count > 0 ? (const char **)values + 1 : NULL);
    finish_with(command);
}
