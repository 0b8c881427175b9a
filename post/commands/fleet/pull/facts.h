/* What the ledger tells about the pushes that a pull has selected. */
#ifndef IFLAME_POST_COMMANDS_FLEET_PULL_FACTS_H
#define IFLAME_POST_COMMANDS_FLEET_PULL_FACTS_H

#include "post/commands/fleet/influx/client.h"
#include "post/model/profile.h"

struct pushes {
    int64_t count, open_count;
    int64_t sample_hz, perf_threads, timer_threads, wait_precision_ns,
        partial_heap; /* the greatest of each */
    double sample_ns; /* their mean */
};

bool count_pushes(struct pushes *pushes, struct influx *influx, const char *condition, struct error *error);

/* Gives a run of one thread its programs, its numbers of processes and threads, its start, and the host and
 * tags that all share. */
bool load_facts(struct profile *profile, struct run *run, struct influx *influx, const char *condition,
                struct error *error);

#endif
