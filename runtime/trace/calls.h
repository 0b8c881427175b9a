/* Stores where a machine function makes its calls; see runtime/trace_calls.h. */
#ifndef IFLAME_TRACE_CALLS_RECORD_H
#define IFLAME_TRACE_CALLS_RECORD_H

#include "runtime/trace/functions.h"
#include "runtime/trace_calls.h"

/* For a new layout. These records give way to the counts of functions. Needs the process lock. */
void iflame_calls_record(const struct pass_descriptor *descriptor, struct module *module, trace_ref layout);

/* The trace_call for a slot's site, or 0. Takes no lock. */
trace_ref iflame_call_ref(const struct pass_descriptor *descriptor, const struct module *module,
                          const struct pass_site *site);

#endif
