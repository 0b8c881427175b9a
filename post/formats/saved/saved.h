/* Saved traces: the profile model in a file, which needs no module to be read. */
#ifndef IFLAME_POST_FORMATS_SAVED_SAVED_H
#define IFLAME_POST_FORMATS_SAVED_SAVED_H

#include "post/read/format.h"

#include <stdio.h>

/* Writes the profile's notices and runs, with the frames that those use. It has at least one run, and every
 * thread still has its tree, without headings. A run's arguments go in only if they were revealed. The caller
 * checks `out` for errors. */
void saved_write(FILE *out, const struct profile *profile);

/* Adds as many runs as were saved. It must be asked before the format of recorded traces, whose magic
 * number it shares. */
extern const struct format saved_format;

/* Whether the regular file at `path` starts like a saved trace. */
bool file_is_saved_trace(const char *path);

#endif
