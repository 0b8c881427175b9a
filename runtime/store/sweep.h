/* Removes what dead processes have left in a hidden folder. Needs the process lock.
 *
 * The live file of a process that was killed is its only trace, and stays as long as its pointer is where
 * the process put it. A pointer that is not there may have been moved or copied, so its file stays too, until
 * it is the oldest of too many such files. */
#ifndef IFLAME_SWEEP_H
#define IFLAME_SWEEP_H

/* `path` is that of any file in the folder. */
void iflame_sweep(const char *path);

#endif
