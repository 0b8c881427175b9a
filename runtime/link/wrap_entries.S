#include "runtime/link/trampolines.inc"

    dispatcher iflame_wrapped

#define WRAP(name, what) entry __wrap_##name; .hidden __wrap_##name;
INTERCEPTED_FUNCTIONS(WRAP)

    .globl iflame_wrap_entries
    .hidden iflame_wrap_entries
iflame_wrap_entries:
