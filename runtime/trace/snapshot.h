/* Saves the trace so far as a file of its own. Needs the process lock. */
#ifndef IFLAME_SNAPSHOT_H
#define IFLAME_SNAPSHOT_H

#include <stdint.h>

/* Returns 0 or a negated errno. The path is replaced in one step, and only if it is a plain file. */
int iflame_snapshot_write(const char *path, uint64_t end_ticks);

#endif
