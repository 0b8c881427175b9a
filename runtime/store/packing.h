/* Writes a trace that has ended in its packed form, which runtime/trace_packing.h describes. Needs the
 * process lock. */
#ifndef IFLAME_PACKING_H
#define IFLAME_PACKING_H

#include "runtime/trace_format.h"

/* Fills an empty file. Returns 0 or a negated errno: EFBIG if the trace would not get smaller. */
int iflame_pack_trace(int descriptor, const char *const places[TRACE_PLACE_COUNT]);

#endif
