/* --since: takes an earlier snapshot of the same run out of a trace. Records keep their offsets as a trace
 * grows, so each entry is matched with its earlier self, and the raw counters are subtracted. The later steps
 * then see a run that began at the snapshot with some calls open, much as after a fork. */
#ifndef IFLAME_POST_READ_RECORDED_SINCE_H
#define IFLAME_POST_READ_RECORDED_SINCE_H

#include "post/read/recorded/file/entries.h"
#include "post/support/error.h"

/* Changes the trace's entries, and never its file. The trace keeps `snapshot_path`. */
bool subtract_snapshot(struct trace_file *trace, const char *snapshot_path, struct error *error);

#endif
