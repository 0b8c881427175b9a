/* Makes a thread's site trees, which post/transform/call_sites.h describes, from its finished plain trees. */
#ifndef IFLAME_POST_READ_RECORDED_CALL_SITES_SITE_TREES_H
#define IFLAME_POST_READ_RECORDED_CALL_SITES_SITE_TREES_H

#include "post/read/recorded/paths/paths.h"

/* `parts` holds the thread's parts, at the index of each one's root. Call it with the reader's lock. */
void build_site_trees(const struct thread_import *thread, struct thread **parts);

#endif
