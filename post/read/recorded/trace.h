/* Reads the trace that the runtime records. trace.c lists the steps, and each folder uses only earlier ones:
 *
 *     file/      checks the records, and adds the counts of a compiler pass to the nodes
 *     since.c    subtracts an earlier snapshot from those
 *     run/       the facts about the run, and notices of what the trace lacks
 *     naming/    gives counted functions and sampled addresses their frames
 *     paths/     lists each thread's call paths, and puts its samples and waits on them
 *     heap/      the heaps, and what each path allocated
 *     locks/     the contended locks, and which paths held them and waited for them
 *     timeline/  each thread's events and longest calls
 *     trees/     has post/estimate work out the paths' times, and builds the model's trees */
#ifndef IFLAME_POST_READ_RECORDED_TRACE_H
#define IFLAME_POST_READ_RECORDED_TRACE_H

#include "post/read/format.h"

extern const struct format trace_format;

#endif
