/* The ledger is the server's record of pushes, with one entry for each.
 *
 * Processes with the same tags share their series, so that the number of series does not grow with theirs.
 * What keeps their points apart is the timestamp: a push owns the one that its entry has. An entry is open
 * from before the push's first point until the server has all of them. */
#ifndef IFLAME_POST_COMMANDS_FLEET_PUSH_LEDGER_H
#define IFLAME_POST_COMMANDS_FLEET_PUSH_LEDGER_H

#include "post/commands/fleet/push/points.h"

struct entry {
    int64_t time;
    int64_t digest, progress, age_ns; /* of its reading */
    bool has_exited;
    bool is_open;
    int64_t checkpoint; /* the time of the process's latest whole one, or 0 */
};

/* Some of one process's entries. Starts zeroed. */
struct ledger {
    uint64_t count;
    struct entry latest;
    int64_t *open_times;
    size_t open_count, open_capacity;
};

/* Leaves it zeroed. */
void ledger_deinit(struct ledger *ledger);

/* Replaces its content with the entries from `since` on. */
bool ledger_read(struct ledger *ledger, const struct sender *sender, int64_t since);

/* Adds an open entry as the latest, at the reading's time or soon after. */
bool ledger_open(struct ledger *ledger, const struct sender *sender);

/* Closes the latest entry, and all others, whose missing points it has made up for. */
bool ledger_close(struct ledger *ledger, const struct sender *sender);

/* Marks the entry at this time as open again. */
bool ledger_reopen(const struct sender *sender, int64_t time);

#endif
