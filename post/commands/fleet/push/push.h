/* iflame-fleet push: sends traces once, or in rounds until it is told to stop. */
#ifndef IFLAME_POST_COMMANDS_FLEET_PUSH_PUSH_H
#define IFLAME_POST_COMMANDS_FLEET_PUSH_PUSH_H

#include "post/commands/fleet/influx/client.h"
#include "post/model/paths/labels.h"

struct push_settings {
    char *const *paths; /* of traces and folders */
    size_t path_count;
    struct label_set tags; /* in any order; of two with one key, the later holds */
    int64_t period_ns;     /* 0 to push once */
};

/* Says what is wrong with single traces as it goes on, and fails in the end if any was not sent. */
bool push_traces(struct influx *influx, const struct push_settings *settings, struct error *error);

#endif
