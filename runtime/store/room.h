/* How much of a disk a run may take. Needs the process lock.
 *
 * A run's traces never take more than they leave free. Within the disk's reserve, which is a tenth of it or
 * 1 GiB, they take only a sixteenth of that. */
#ifndef IFLAME_ROOM_H
#define IFLAME_ROOM_H

#include "runtime/system/kernel.h"

/* Whether a disk can spare `growth` bytes for a trace that will then have `size`. Returns 0, -ENOSPC
 * or -TRACE_DISK_RESERVED. */
int iflame_room_on_disk(struct disk disk, uint64_t growth, uint64_t size);

/* About how large a new trace on that disk could get. */
uint64_t iflame_room_for_trace(struct disk disk);

#endif
