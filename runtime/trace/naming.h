/* Chooses the trace's file name, so that no process overwrites another's. Needs the process lock.
 *
 * A trace is made under a name of its own, locked and given a header, and only then moved to the
 * name that the user asked for. A process that loses a race for that name keeps its own. */
#ifndef IFLAME_NAMING_H
#define IFLAME_NAMING_H

#include "runtime/trace_format.h"

#include <stdbool.h>

/* Creates an empty file under a new name. Returns its descriptor or a negated errno. */
int iflame_naming_create(void);

/* Moves it to the name asked for, unless that belongs to a process of the same run or a living one.
 * The trace of an earlier run becomes NAME.old. */
void iflame_naming_claim(const struct trace_header *own);

/* The file's path, or the one that could not be created. */
const char *iflame_naming_path(void);

#endif
