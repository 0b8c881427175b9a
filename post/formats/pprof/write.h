/* pprof's format: a sample for each path that has a value, with a sample type for each metric. */
#ifndef IFLAME_POST_FORMATS_PPROF_WRITE_H
#define IFLAME_POST_FORMATS_PPROF_WRITE_H

#include "post/write/writer.h"

write_function write_pprof;

#endif
