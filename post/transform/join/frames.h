/* Another tool's profile may have one name for several counted functions, such as overloads. */
#ifndef IFLAME_POST_TRANSFORM_JOIN_FRAMES_H
#define IFLAME_POST_TRANSFORM_JOIN_FRAMES_H

#include "post/model/profile.h"

/* Warns if so, since those functions then seem to take no time. Call it once the timed runs have been given
 * the counted runs' frames. */
void note_namesakes(struct profile *profile);

#endif
