/* Brings the server's sums for one process up to a reading of it.
 *
 * A push sends the reading minus what the server has, so the server's own data decides what was sent, and a
 * push that broke off anywhere is made whole by the next. */
#ifndef IFLAME_POST_COMMANDS_FLEET_PUSH_PROCESS_H
#define IFLAME_POST_COMMANDS_FLEET_PUSH_PROCESS_H

#include "post/commands/fleet/push/reading.h"

/* Spares a process's next push from asking for its sums, as long as the ledger shows that no one else has
 * pushed it. Starts zeroed. */
struct sent_cache {
    int64_t process; /* 0 until there was a push, even a failed one */
    bool is_valid;
    struct totals sent;
    int64_t previous_time, latest_time; /* of its last two entries; the first is 0 if it has only one */
};

void sent_cache_deinit(struct sent_cache *cache);

enum push_outcome {
    PUSH_SENT,
    PUSH_PRESENT,  /* the server had it already */
    PUSH_OUTDATED, /* the server has a later reading */
    PUSH_UNKNOWN,  /* the server has nothing of it, and `only_if_begun` was set */
    PUSH_OUTCOME_COUNT
};

/* May take the reading's totals. After a failure, `influx->failure` tells of what kind it was. */
bool push_process(struct influx *influx, struct reading *reading, struct sent_cache *cache,
                  bool only_if_begun, enum push_outcome *outcome, struct error *error);

#endif
