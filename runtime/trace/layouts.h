/* Stores a descriptor in the trace, with every function that it names, so that a reader needs no binary.
 * Needs the process lock. */
#ifndef IFLAME_LAYOUTS_H
#define IFLAME_LAYOUTS_H

#include "runtime/pass_abi.h"
#include "runtime/trace/functions.h"

/* Its LAYOUT record, which it gets now if it has none; 0 if there is no room. `code` is an address in its
 * function. */
trace_ref iflame_layout_record(const struct pass_descriptor *descriptor, struct module *module,
                               uintptr_t code);

#endif
