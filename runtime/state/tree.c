#include "runtime/state/tree.h"

uint32_t iflame_trace_generation;
