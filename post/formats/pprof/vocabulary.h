/* What the writer puts into a pprof file so that the reader knows it for iflame's own, and gets the same
 * metrics, threads and zones back. */
#ifndef IFLAME_POST_FORMATS_PPROF_VOCABULARY_H
#define IFLAME_POST_FORMATS_PPROF_VOCABULARY_H

#include "post/model/paths/metric_names.h"

/* A comment of the profile, which is followed by a version. */
#define PPROF_WRITER_COMMENT "Written by iflame "

#define PPROF_THREAD_KEY "thread"
#define PPROF_ZONE_SYSTEM_NAME "[zone]"

#endif
