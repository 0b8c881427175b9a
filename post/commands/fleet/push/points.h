/* Writes the points of one push. All have the timestamp that the push owns; see ledger.h. */
#ifndef IFLAME_POST_COMMANDS_FLEET_PUSH_POINTS_H
#define IFLAME_POST_COMMANDS_FLEET_PUSH_POINTS_H

#include "post/commands/fleet/push/reading.h"

/* What every step of a push works with. It owns none of them. */
struct sender {
    struct influx *influx;
    struct reading *reading;
    struct error *error;
};

/* Sends what takes the server's sums from `sent` to the reading's, which may be negative. A path's ancestors
 * and names go with it, so that any range of time can be read alone. */
bool send_growth(const struct sender *sender, const struct totals *sent, int64_t time);

/* Sends the whole totals, in fields of their own. Later pushes start from these, since older points expire.
 */
bool send_checkpoint(const struct sender *sender, int64_t time);

/* Ends the point that is being made, and sends it with all before it. */
bool send_point(const struct sender *sender, int64_t time);

#endif
