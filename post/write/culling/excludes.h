/* --suggest-excludes: a file for --iflame-exclude-from that brings the overhead down to a target. */
#ifndef IFLAME_POST_WRITE_CULLING_EXCLUDES_H
#define IFLAME_POST_WRITE_CULLING_EXCLUDES_H

#include "post/write/writer.h"

/* Fails for a view that lacks counts or the hooks' cost, or is only a part of its runs. */
write_function write_excludes;

#endif
