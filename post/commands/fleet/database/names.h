/* Stores each frame's names and source position as a point beside the paths, so that a pull needs no
 * binaries. */
#ifndef IFLAME_POST_COMMANDS_FLEET_DATABASE_NAMES_H
#define IFLAME_POST_COMMANDS_FLEET_DATABASE_NAMES_H

#include "post/commands/fleet/database/totals.h"
#include "post/model/paths/frame.h"

/* Prints a point up to its timestamp. */
void print_frame(struct influx *influx, const char *tags, const struct frame *frame);

/* Adds the frames of these paths, each as the latest point that meets the condition has it. */
bool query_frames(struct frames *frames, const struct totals *totals, struct influx *influx,
                  const char *condition, struct error *error);

#endif
