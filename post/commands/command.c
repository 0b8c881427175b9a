#include "post/commands/command.h"

#include "post/commands/output.h"
#include "post/commands/progress.h"
#include "post/support/text.h"

#include <locale.h>
#include <stdlib.h>

enum { EXIT_ERROR = 2 };

static const char *command_name = "iflame";

void command_begin(const char *name)
{
    command_name = name;
    /* Names are UTF-8 whatever the user's locale, which must not change numbers or orders either. */
    setlocale(LC_CTYPE, "C.UTF-8");
}

int command_end(bool succeeded, struct error *error)
{
    if (!succeeded)
        say_error(error);
    error_deinit(error);
    return succeeded ? EXIT_SUCCESS : EXIT_ERROR;
}

bool command_describe(void (*print_help)(FILE *out), struct error *error)
{
    struct output output;
    if (!output_open(&output, NULL, error))
        return false;
    if (print_help)
        print_help(output.stream);
    else
        fprintf(output.stream, "%s " IFLAME_VERSION "\n", command_name);
    return output_close(&output, true, error);
}

void say(const char *format, ...)
{
    SCOPED_FREE char *text = FORMAT_ARGUMENTS(format);
    progress_hide();
    print_wrapped(stderr, 0, 0, "%s: %s", command_name, text);
}

void say_error(const struct error *error)
{
    say("%s", error->cause);
    if (error->remedy)
        print_wrapped(stderr, terminal_columns(stderr), 2, "  %s", error->remedy);
}
