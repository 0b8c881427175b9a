/* A thread's labels. Each set has a root of its own in the thread's tree, and a change moves the open calls
 * there: they keep their count where they were entered, and their time is split at that moment.
 * All safe in a signal handler. */
#ifndef IFLAME_LABELS_H
#define IFLAME_LABELS_H

#include "runtime/annotate/label_sets.h"

struct thread;

struct thread_labels {
    struct label_list wanted;
    struct label_set *set; /* what stands for them, or NULL for none */
    volatile bool changing;
};

void iflame_labels_set(const char *key, const char *value);
void iflame_labels_clear(const char *key);

/* The node that the thread's outermost calls belong under now. Without the process lock. */
struct node *iflame_labels_root(struct thread *thread);

/* Does as iflame_calls_adopt for a stack whose clocks are stopped, and that is under another root of the
 * thread's own tree. */
void iflame_labels_adopt(struct thread *thread);

/* For a jump, which may leave a signal handler that has interrupted a change. */
void iflame_labels_finish_change(struct thread *thread);

#endif
