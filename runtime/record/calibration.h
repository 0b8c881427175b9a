/* Measures what the hooks cost on this machine, so that reports can take it out of the times. */
#ifndef IFLAME_CALIBRATION_H
#define IFLAME_CALIBRATION_H

#include "runtime/trace_format.h"

/* Runs the real hooks on a scratch tree and sets the header's costs. For start-up: with signals
 * blocked, and before the calling thread has recorded anything. */
void iflame_calibrate(struct trace_header *header);

#endif
