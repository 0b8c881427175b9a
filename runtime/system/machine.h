/* What the machine is and how busy, for a few microseconds each: /proc/cpuinfo can take many milliseconds.
 * Each call appends to `text`, or leaves it alone if the answer is unknown. */
#ifndef IFLAME_SYSTEM_MACHINE_H
#define IFLAME_SYSTEM_MACHINE_H

#include "runtime/support/text.h"

void iflame_append_cpu_model(struct text *text);

/* How many processors this thread may run on. */
void iflame_append_cpu_count(struct text *text);

/* The one-minute load average, as "0.52". */
void iflame_append_load(struct text *text);

#endif
