#include "runtime/link/trampolines.inc"

    dispatcher iflame_wrapped

/* See WRAPPER_VISIBILITY in runtime.h. */
#ifdef IFLAME_IN_EXECUTABLE
#define WRAP(name, what) entry __wrap_##name;
#else
#define WRAP(name, what) entry __wrap_##name; .hidden __wrap_##name;
#endif
INTERCEPTED_FUNCTIONS(WRAP)

    .globl iflame_wrap_entries
    .hidden iflame_wrap_entries
iflame_wrap_entries:
