/* Gives the runs that times come from the frames of the counted runs. Ids cannot do it alone: they change
 * with the executable's file name, and a format from elsewhere may give only names. */
#ifndef IFLAME_POST_TRANSFORM_JOIN_FRAMES_H
#define IFLAME_POST_TRANSFORM_JOIN_FRAMES_H

#include "post/model/profile.h"

/* Returns, for each frame, the one that stands for it in the counted runs; that is itself if there is no
 * other. Warns where an imported profile has one name for several counted functions, which then seem to take
 * no time. All threads still have their trees. The caller frees the array. */
uint32_t *pair_frames(struct profile *profile);

/* Rewrites the trees of the runs that give times accordingly. */
void use_counted_frames(struct profile *profile);

#endif
