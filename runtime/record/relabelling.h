/* Moves a thread's open calls to the root of other labels. They keep their count where they were entered, and
 * their time is split at that moment. Safe in a signal handler. */
#ifndef IFLAME_RELABELLING_H
#define IFLAME_RELABELLING_H

#include "runtime/state/thread.h"

/* For the stack in use, once the labels have changed. */
void iflame_labels_move_calls(struct thread *thread);

/* Does as iflame_calls_adopt for a stack whose clocks are stopped, and that is under another root of the
 * thread's own tree. */
void iflame_labels_adopt(struct thread *thread);

/* For a jump, which may leave a signal handler that has interrupted a change. */
void iflame_labels_finish_change(struct thread *thread);

#endif
