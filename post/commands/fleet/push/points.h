/* Writes the points of one push. All have the timestamp that the push owns. */
#ifndef IFLAME_POST_COMMANDS_FLEET_PUSH_POINTS_H
#define IFLAME_POST_COMMANDS_FLEET_PUSH_POINTS_H

#include "post/commands/fleet/push/reading.h"

/* Sends what takes the server's sums from `sent` to the reading's, which may be negative. A path's ancestors
 * and names go with it, so that any range of time can be read alone. */
bool send_growth(struct influx *influx, const struct reading *reading, const struct totals *sent,
                 int64_t time, struct error *error);

/* Sends the whole totals, in fields of their own. */
bool send_checkpoint(struct influx *influx, const struct reading *reading, int64_t time, struct error *error);

#endif
