/* Reads pprof's format, as Go, gperftools' converters, continuous profilers and iflame write it. */
#ifndef IFLAME_POST_FORMATS_PPROF_READ_H
#define IFLAME_POST_FORMATS_PPROF_READ_H

#include "post/read/format.h"

extern const struct format pprof_format;

#endif
