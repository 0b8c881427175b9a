/* Wording that the text views and the picture share. Texts belong to the arena, and are not escaped. */
#ifndef IFLAME_POST_WRITE_PHRASES_H
#define IFLAME_POST_WRITE_PHRASES_H

#include "post/model/view.h"

/* "1.20 s running, 300 ms blocked, 2 ms preempted", as far as these are known; NULL if none is. */
const char *describe_split(struct arena *arena, const struct measures *measures);

/* What to do about uncertain shares, given the greatest `longer` among them. A sentence. */
const char *describe_longer_run(struct arena *arena, const struct view *view, unsigned longer);

#endif
