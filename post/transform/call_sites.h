/* A *site tree* is a call tree in which a function has a frame for each line that calls it. It holds the same
 * calls and times as the plain tree that it was made from.
 *
 * Calls are counted by their own site, but not by the sites of the calls above them. So below a call that has
 * several sites, a path mostly knows its time and not its count. Those counts are *pooled*: they are on the
 * path whose frame at that level is that of any line, together with all else that could not be given to one
 * site. Both paths have MARK_COUNTED_APART. Folded calls are leaves below their true callers. */
#ifndef IFLAME_POST_TRANSFORM_CALL_SITES_H
#define IFLAME_POST_TRANSFORM_CALL_SITES_H

#include "post/transform/gather.h"

/* As gather_trees(), which must follow it, for the site trees that were read beside the plain ones. `into`
 * has no nodes until there is one. */
void gather_site_trees(struct tree *into, struct profile *profile, const struct run *run,
                       const struct thread_choice *choice);

/* One thread may know a count that another has pooled, and the sum of their paths would show the first as if
 * it were the whole. This pools such counts in all threads. */
void pool_site_counts(struct tree *tree, const struct frames *frames);

#endif
