/* Asks the ledger about the pushes that a pull has selected: how they were recorded, and by which
 * processes. */
#ifndef IFLAME_POST_COMMANDS_FLEET_PULL_FACTS_H
#define IFLAME_POST_COMMANDS_FLEET_PULL_FACTS_H

#include "post/commands/fleet/pull/selection.h"

struct pushes {
    int64_t count, open_count;
    bool has_partial_heap;
    struct run_sampling sampling; /* only its settings, each the greatest of any push */
    double sample_ns;             /* their mean */
};

bool query_pushes(const struct pull *pull, struct pushes *pushes);

/* Gives a run of one thread its programs, its numbers of processes and threads, its start, and the host and
 * tags that all share. */
bool query_processes(const struct pull *pull, struct run *run);

#endif
