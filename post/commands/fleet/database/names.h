/* Frames as points, which travel with the paths so that a reader needs no binaries. */
#ifndef IFLAME_POST_COMMANDS_FLEET_DATABASE_NAMES_H
#define IFLAME_POST_COMMANDS_FLEET_DATABASE_NAMES_H

#include "post/commands/fleet/influx/client.h"
#include "post/model/frame.h"

/* Prints a point up to its timestamp. */
void put_frame(FILE *out, const char *tags, const struct frame *frame);

/* Adds the frames whose ids are keys of `wanted`, each as the latest point that meets the condition has it.
 */
bool load_frames(struct frames *frames, const struct map *wanted, struct influx *influx,
                 const char *condition, struct error *error);

#endif
