/* The names of code that the program generates, from its own calls and from a JIT's files. A name goes into
 * the trace only when a sample needs it. Needs the process lock. */
#ifndef IFLAME_RUNTIME_CODE_GENERATED_H
#define IFLAME_RUNTIME_CODE_GENERATED_H

#include "runtime/trace_format.h"

#include <stdbool.h>

void iflame_generated_start(void);
/* A forked child keeps the names, since it has the code. */
void iflame_generated_restart(void);

/* The CODE record for a sampled address. If it is 0, a record that covers the address is stored when a file
 * names it later. */
trace_ref iflame_generated_at(uintptr_t address);

/* What iflame.h offers. A NULL or empty name removes. */
void iflame_generated_name(uint64_t start, uint64_t size, const char *name);
void iflame_generated_move(uint64_t from, uint64_t to);

/* Call after the last sample. It may be repeated. */
void iflame_generated_finish(void);

#endif
