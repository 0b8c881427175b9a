/* Says which code a sampled address is in: a module, instrumented or not, or generated code. */
#ifndef IFLAME_RUNTIME_CODE_CODE_H
#define IFLAME_RUNTIME_CODE_CODE_H

#include "runtime/trace/modules.h"

/* Finds what is at `address` now, and gives it a record in the trace if it has none. It runs for every
 * frame of every sample, with signals blocked and perhaps in a handler, and takes the process lock only
 * when it must. The code may have been unloaded since the sample, or be unloaded meanwhile. */
struct code_address iflame_code_at(uintptr_t address);

/* Notes the modules that the program started with. It takes the loader's lock and then the process lock, so
 * call it at start-up with signals blocked, before the first sample. */
void iflame_code_start(void);

/* For a forked child, with the process lock. */
void iflame_code_restart(void);

#endif
