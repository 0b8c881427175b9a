/* Shell patterns, without libc. */
#ifndef IFLAME_RUNTIME_SUPPORT_GLOB_H
#define IFLAME_RUNTIME_SUPPORT_GLOB_H

#include <stdbool.h>

/* `patterns` are separated by commas, and may hold *, ? and [sets] with ranges and a leading !. */
bool iflame_matches_any(const char *patterns, const char *name);

#endif
