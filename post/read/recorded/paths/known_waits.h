/* To save room, the history merges waits that are close in time, and gives them all to the site of one. But
 * the trace knows some waits one by one: the latest are events of the timeline, and the breakdowns of the
 * slowest calls have theirs. This takes those waits out of their merged spells again. A range of time then
 * has the waits that the timeline draws and that --slowest lists, however coarse the history has become. */
#ifndef IFLAME_POST_READ_RECORDED_PATHS_KNOWN_WAITS_H
#define IFLAME_POST_READ_RECORDED_PATHS_KNOWN_WAITS_H

#include "post/read/recorded/run/import.h"

/* Rewrites the spells of the trace's history, and leaves them in no order. Call it after import_frames(). */
void separate_known_waits(struct trace_import *import);

#endif
