/* iflame-fleet pull: saves the sum of the selected points as a trace. */
#ifndef IFLAME_POST_COMMANDS_FLEET_PULL_PULL_H
#define IFLAME_POST_COMMANDS_FLEET_PULL_PULL_H

#include "post/commands/fleet/pull/selection.h"

struct pull_settings {
    struct selection selection;
    const char *layout; /* its name, or NULL for the first that has such points */
    const char *output; /* "-" for standard output */
};

/* A failure leaves the output as it was. To select nothing is one. */
bool pull_profile(struct influx *influx, const struct pull_settings *settings, struct error *error);

#endif
