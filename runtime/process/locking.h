/* Keeps the runtime's memory from counting against a program's limit on locked memory. */
#ifndef IFLAME_LOCKING_H
#define IFLAME_LOCKING_H

/* Takes the place of mlockall. `next` is the one that a plain build would call, which under a sanitizer locks
 * nothing, or NULL for the system call. */
int iflame_mlockall(int flags, int (*next)(int));

#endif
