/* The log of Honest Profiler, a sampler for Java. */
#ifndef IFLAME_POST_READ_IMPORT_HPL_H
#define IFLAME_POST_READ_IMPORT_HPL_H

#include "post/read/format.h"

extern const struct format hpl_format;

#endif
