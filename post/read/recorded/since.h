/* Takes an earlier snapshot of the same run out of a trace. Records keep their offsets as a trace grows, so
 * this is done on the raw counters, and the rest of the reader sees a run that began at the snapshot with
 * some calls open, much as after a fork. */
#ifndef IFLAME_POST_READ_RECORDED_SINCE_H
#define IFLAME_POST_READ_RECORDED_SINCE_H

#include "post/read/recorded/timeline/timeline.h"

/* Changes the trace's bytes, before anything has been imported from them. */
bool subtract_snapshot(struct trace_import *import, const char *snapshot_path, struct error *error);

/* Leaves the calls that ended after `earlier` was copied. Returns whether the longest of them is
 * then only known by its bucket. */
bool subtract_histogram(struct trace_histogram *later, const struct trace_histogram *earlier);

/* Leaves what happened from the snapshot on. The events must have been loaded. */
void cut_timeline(const struct timeline_import *import);

#endif
