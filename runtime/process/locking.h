/* Keeps the runtime's memory from counting against a program's limit on locked memory. */
#ifndef IFLAME_LOCKING_H
#define IFLAME_LOCKING_H

/* Takes the place of mlockall. */
int iflame_mlockall(int flags);

#endif
