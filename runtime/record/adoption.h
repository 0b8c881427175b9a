/* Moves open calls to the nodes that they belong on now. A call stays counted where it was entered. */
#ifndef IFLAME_ADOPTION_H
#define IFLAME_ADOPTION_H

#include "runtime/state/thread.h"

/* Gives paths to the open calls that began while the thread was suspended or short of room, if it is so no
 * more. Returns the open frame at the top. */
struct frame *iflame_calls_adopt_latecomers(struct thread *thread);

/* Moves the open calls of the thread's stack into the thread's tree, after a fork or when a fiber
 * comes from another thread, and starts their clocks. With signals blocked. */
void iflame_calls_adopt(struct thread *thread);

/* The same for the innermost open call, if its node is inherited; see process/inherited.h. */
void iflame_calls_adopt_inherited(struct thread *thread);

/* The same for the open calls that were entered while the thread was suspended. They are in no count,
 * unless `count_entries` says so. */
void iflame_calls_adopt_unrecorded(struct thread *thread, bool count_entries);

#endif
