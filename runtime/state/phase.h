/* Whether the process has started to record. Only process/process.c changes that. */
#ifndef IFLAME_STATE_PHASE_H
#define IFLAME_STATE_PHASE_H

#include "runtime/system/arch.h"

enum phase { PHASE_NOT_STARTED, PHASE_RECORDING, PHASE_NOT_RECORDING };

extern HIDDEN volatile enum phase iflame_phase;
extern HIDDEN uint64_t iflame_early_calls;

/* Whether calls are to be recorded. It needs no TLS, so it may come before the start; `is_call` then
 * counts one that was too early. */
bool iflame_process_records(bool is_call);

/* Whether threads have their storage, and it is settled what is to be recorded. */
bool iflame_process_has_begun(void);

#endif
