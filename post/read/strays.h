/* Leaves out *strays*, the traces in a folder that would make its sum wrong: second copies of a process, such
 * as its snapshots, and what is left of runs that later ones have replaced. */
#ifndef IFLAME_POST_READ_STRAYS_H
#define IFLAME_POST_READ_STRAYS_H

#include "post/model/profile.h"
#include "post/read/folder.h"

/* Says what it has left out. A trace that the user has named stays, with a warning if it is a stray. */
void sources_drop_strays(struct sources *sources, struct profile *notices);

#endif
