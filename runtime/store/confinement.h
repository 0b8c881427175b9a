/* What a process can still reach after it has changed its user or its root folder, or has filtered its own
 * system calls. A forked child inherits the answers. Needs the process lock. */
#ifndef IFLAME_CONFINEMENT_H
#define IFLAME_CONFINEMENT_H

#include <stdbool.h>

/* Before the call that may confine the process, and after the wanted name has been chosen. */
void iflame_confinement_expect(void);

/* Whether it may try to make, rename and remove files in the trace's folder. After a chroot, that path may
 * name another folder; under a filter that forbids one step, the others would leave files behind. */
bool iflame_folder_is_in_reach(void);

/* Whether it may have lost the right to open the files that it has made. */
bool iflame_is_confined(void);

#endif
