/* iflame-fleet: sends traces to InfluxDB, and fetches their sum. */
#include "post/commands/fleet/options.h"
#include "post/commands/fleet/support/console.h"
#include "post/commands/output.h"

#include <locale.h>
#include <stdlib.h>

enum { EXIT_ERROR = 2 };

static bool describe(enum fleet_command command, struct error *error)
{
    struct output output;
    if (!output_open(&output, NULL, error))
        return false;
    if (command == FLEET_HELP)
        fleet_print_help(output.stream);
    else
        fputs("iflame-fleet " IFLAME_VERSION "\n", output.stream);
    return output_commit(&output, error);
}

static bool obey(struct fleet_options *options, struct error *error)
{
    if (options->command == FLEET_HELP || options->command == FLEET_VERSION)
        return describe(options->command, error);
    struct influx influx;
    if (!credentials_load(&options->influx.http.credentials, &options->arena, options->credentials_file,
                          error) ||
        !influx_init(&influx, &options->influx, error))
        return false;
    bool succeeded = options->command == FLEET_PUSH ? push_traces(&influx, &options->push, error)
                                                    : pull_profile(&influx, &options->pull, error);
    influx_deinit(&influx);
    return succeeded;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    struct fleet_options options = {0};
    struct error error = {0};
    bool succeeded = fleet_options_parse(&options, argc, argv, &error) && obey(&options, &error);
    if (!succeeded)
        say_error(&error);
    error_deinit(&error);
    arena_deinit(&options.arena);
    return succeeded ? EXIT_SUCCESS : EXIT_ERROR;
}
