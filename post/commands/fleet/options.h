/* iflame-fleet's command line. */
#ifndef IFLAME_POST_COMMANDS_FLEET_OPTIONS_H
#define IFLAME_POST_COMMANDS_FLEET_OPTIONS_H

#include "post/commands/fleet/pull/pull.h"
#include "post/commands/fleet/push/push.h"

enum fleet_command { FLEET_PUSH = 1, FLEET_PULL = 2, FLEET_HELP = 4, FLEET_VERSION = 8 };

/* Starts zeroed. Its texts are in `argv` or its arena, which the caller frees. */
struct fleet_options {
    enum fleet_command command;
    struct influx_settings influx;
    const char *credentials_file;
    struct push_settings push;
    struct pull_settings pull;
    struct arena arena;
};

/* An argument with a password in a URL is blanked in `argv`, and so in `ps`, and is refused. */
bool fleet_options_parse(struct fleet_options *options, int argc, char **argv, struct error *error);

void fleet_print_help(FILE *out);

#endif
