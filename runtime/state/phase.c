#include "runtime/state/phase.h"

volatile enum phase iflame_phase;
uint64_t iflame_early_calls;

bool iflame_process_records(bool is_call)
{
    if (iflame_phase == PHASE_NOT_STARTED)
        iflame_early_calls += is_call;
    return iflame_phase == PHASE_RECORDING;
}

bool iflame_process_has_begun(void)
{
    return iflame_phase != PHASE_NOT_STARTED;
}
