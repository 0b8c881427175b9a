/* Takes up again what a passing shortage of disk, descriptors or memory has stopped. */
#ifndef IFLAME_RECOVERY_H
#define IFLAME_RECOVERY_H

#include "runtime/state/thread.h"

/* At the start of all bookkeeping. It costs a few loads unless something has failed. */
void iflame_recover(struct thread *thread);

#endif
