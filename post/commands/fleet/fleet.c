/* iflame-fleet: sends traces to InfluxDB, and fetches their sum. */
#include "post/commands/command.h"
#include "post/commands/fleet/options.h"

static bool obey(struct fleet_options *options, struct error *error)
{
    if (options->command == FLEET_HELP || options->command == FLEET_VERSION)
        return command_describe(options->command == FLEET_HELP ? fleet_print_help : NULL, error);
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
    command_begin("iflame-fleet");
    struct fleet_options options = {0};
    struct error error = {0};
    bool succeeded = fleet_options_parse(&options, argc, argv, &error) && obey(&options, &error);
    arena_deinit(&options.arena);
    return command_end(succeeded, &error);
}
