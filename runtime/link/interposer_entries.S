#include "runtime/link/trampolines.inc"

    dispatcher iflame_interposed

    .globl iflame_interposers, iflame_interposers_end
    .hidden iflame_interposers, iflame_interposers_end
iflame_interposers:
#define INTERPOSE(name, what) entry name;
INTERCEPTED_FUNCTIONS(INTERPOSE)
iflame_interposers_end:
