/* The traces of the children that a process forks after it has changed its user or its root folder, or
 * has filtered its system calls. Needs the process lock. Functions return 0 or a negated errno.
 *
 * Such a worker cannot create a file, and an open folder would let it out of its jail. So its parent makes
 * one file beforehand and keeps it open, and each worker maps its spans from extents of that file. */
#ifndef IFLAME_WORKERS_H
#define IFLAME_WORKERS_H

#include "runtime/store/spans.h"

/* Makes the file, unless the process has one already. Returns whether it did. */
bool iflame_workers_prepare(const char *home);

/* The file's path if this process has made it, or else "". */
const char *iflame_workers_own_path(void);

/* Moves a new child's only span into the file. */
int iflame_workers_join(void);
int iflame_workers_extend(struct span *next, bool is_vital);

/* For the process that made the file, once it is the last of its run. */
void iflame_workers_remove_if_unused(void);

/* For a forked child. */
void iflame_workers_inherit(void);

#endif
