/* Reads the log of Honest Profiler, a sampler for Java. It is a series of binary records: for each sample a
 * "trace" followed by its frames, and in between the names of methods and threads. */
#ifndef IFLAME_POST_READ_IMPORT_HPL_H
#define IFLAME_POST_READ_IMPORT_HPL_H

#include "post/read/format.h"

extern const struct format hpl_format;

#endif
