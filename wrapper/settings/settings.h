/* The wrapper's own options, from IFLAME_FLAGS and the command line. */
#ifndef IFLAME_WRAPPER_SETTINGS_SETTINGS_H
#define IFLAME_WRAPPER_SETTINGS_SETTINGS_H

#include "wrapper/support/text.h"

struct settings {
    const char *compiler; /* a command, or null */
    struct words excluded_names;
    struct words excluded_files;
    bool system_headers;
    bool no_hooks;
    bool time_all;
    bool no_pass;
    bool verbose;
};

/* Applies the --iflame-* options among `arguments` and returns the other arguments. */
struct words take_settings(struct settings *settings, struct words arguments);

void read_environment_settings(struct settings *settings);

#endif
