/* iflame-cc, iflame-c++ and iflame-fortran: make a compiler command build an instrumented program. */
#include "wrapper/build.h"
#include "wrapper/support/process.h"
#include "wrapper/support/quoting.h"

int main(int count, char **values)
{
    struct settings settings = {0};
    struct words given = expand_response_files(count > 0 ? (const char **)values + 1 : NULL);
    read_environment_settings(&settings);
    given = take_settings(&settings, given);
    if (settings.verbose)
        print_commands();

    struct compiler compiler = find_compiler(settings.compiler, IFLAME_LANGUAGE);
    struct words arguments = {0};
    add_each(&arguments, compiler.command.items + compiler.position + 1);
    add_each(&arguments, given.items);
    struct command command = parse_command(arguments);
    bool is_complete = command.goal == GOAL_QUERY || is_called_by_compiler();
    mark_in_use(&compiler); /* even a question to the compiler can lead back here */
    if (!is_complete)
        build(&compiler, &command, &settings);
    finish_with(compiler_with(&compiler, arguments.items));
}
