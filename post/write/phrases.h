/* Wording that the text views and the picture share. Texts belong to the arena, and are not escaped. */
#ifndef IFLAME_POST_WRITE_PHRASES_H
#define IFLAME_POST_WRITE_PHRASES_H

#include "post/view/view.h"

/* "./app", or "./app and 2 more runs". There is at least one. */
const char *describe_runs(struct arena *arena, const struct run *runs);

/* "src/parse.c:12", or as much of that as is known, or the module, or NULL. */
const char *describe_source(struct arena *arena, const struct frame *frame, bool with_folder);

/* "1.20 s running, 300 ms blocked, 2 ms preempted", as far as these are known; NULL if none is. */
const char *describe_split(struct arena *arena, const struct measures *measures);

/* What to do about uncertain shares, given the greatest `longer` among them. A sentence. */
const char *describe_longer_run(struct arena *arena, const struct view *view, unsigned longer);

/* What became of the times of --times-from: "98.0% matched to counted paths, 2.0% under [unmatched]". */
const char *describe_join(struct arena *arena, const struct times_source *source);

/* The view's total weight: "1,200 calls", "300 ms of blocked time, summed over threads". */
const char *describe_whole(struct arena *arena, const struct view *view);

#endif
