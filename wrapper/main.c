/* iflame-cc and iflame-c++: turn a compiler command into one that builds an instrumented program. */
#include <string.h>

#include "wrapper/layout.h"
#include "wrapper/link.h"
#include "wrapper/process.h"
#include "wrapper/quoting.h"
#include "wrapper/settings.h"
#include "wrapper/system_headers.h"

int main(int argument_count, char **argument_values)
{
    (void)argument_count;
    struct settings settings = {0};
    read_environment_settings(&settings);
    struct words given = take_settings(&settings, expand_response_files((const char **)argument_values + 1));
    if (settings.verbose)
        print_commands();
    struct compiler compiler = find_compiler(settings.compiler, IFLAME_FOR_CXX);
    struct words arguments = {0};
    add_each(&arguments, compiler.command.items + compiler.position + 1);
    add_each(&arguments, given.items);
    struct command command = parse_command(arguments);
    bool is_complete = is_called_by_compiler() || command.goal == GOAL_QUERY;
    mark_in_use(&compiler);
    if (is_complete)
        finish_with(compiler_with(&compiler, arguments.items));

    struct additions additions = {0};
    if (command.sources.count) {
        add_each(&additions.before, LIST("-DIFLAME_ENABLED", "-finstrument-functions"));
        if (!command.chooses_debug_level)
            add(&additions.before, "-g1");
        add_each(&additions.after, LIST("-idirafter", header_folder(), "-fno-omit-frame-pointer"));
        struct words patterns = gcc_system_patterns(&compiler, &command);
        if (!is_clang(&compiler) && !settings.system_headers)
            FOR_EACH (pattern, patterns)
                add(&additions.after, format("-finstrument-functions-exclude-file-list=%s", pattern));
    }
    add_runtime(&additions, &compiler, &command);
    struct words complete = compiler_with(&compiler, additions.before.items);
    add_each(&complete, command.arguments.items);
    add_each(&complete, additions.after.items);
    finish_with(complete);
}
