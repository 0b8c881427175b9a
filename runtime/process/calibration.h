/* Measures what the hooks cost on this machine, so that reports can take it out of the times. */
#ifndef IFLAME_CALIBRATION_H
#define IFLAME_CALIBRATION_H

#include "runtime/trace_format.h"

/* Runs the real hooks on a scratch tree, and lowers the header's costs to what it measures. A machine
 * can be slow for a spell, and taking too much out of the times does more harm than too little.
 * Needs signals blocked, the process lock and an open gate. */
void iflame_calibrate(struct trace_header *header);

#endif
