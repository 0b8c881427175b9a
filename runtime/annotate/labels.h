/* Sets a thread's labels. Each set has a root of its own in the thread's tree. Safe in a signal handler. */
#ifndef IFLAME_LABELS_H
#define IFLAME_LABELS_H

void iflame_labels_set(const char *key, const char *value);
void iflame_labels_clear(const char *key);

#endif
