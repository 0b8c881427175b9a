/* The names that a trace may get, by IFLAME_OUTPUT. Needs the process lock. */
#ifndef IFLAME_NAMING_H
#define IFLAME_NAMING_H

#include "runtime/support/text.h"

/* Works out the wanted name, and makes its folder if that was asked for. Returns 0 or a negated errno. */
int iflame_naming_choose(void);

/* The name that the user asked for, such as /home/trace.bin. In a folder of traces, no file has it. */
const char *iflame_naming_wanted(void);

/* Whether runs take the wanted name from one another, or else each process gets a name of its own. */
bool iflame_naming_is_shared(void);

/* Appends one of a process's own names, such as trace.PID.bin and then trace.PID.1.bin. Returns false if it
 * is too long. */
bool iflame_naming_own(struct text *path, uint32_t pid, unsigned attempt);

/* The folder of `path`, without a slash, until the next call. */
const char *iflame_folder_of(const char *path);
/* Appends the folder of `path`, with its slash. */
void iflame_append_folder(struct text *text, const char *path);

#endif
