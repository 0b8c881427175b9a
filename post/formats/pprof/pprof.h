/* pprof's format, which iflame both reads and writes. */
#ifndef IFLAME_POST_FORMATS_PPROF_PPROF_H
#define IFLAME_POST_FORMATS_PPROF_PPROF_H

#include "post/read/format.h"
#include "post/write/writer.h"

extern const struct format pprof_format;
write_function write_pprof;

#endif
