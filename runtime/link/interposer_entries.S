#include "runtime/link/trampolines.inc"

    dispatcher iflame_interposed

    .globl iflame_interposers, iflame_interposers_end
    .hidden iflame_interposers, iflame_interposers_end
iflame_interposers:
/* This one gets its name as in libc_calls.h, since an older glibc lacks it. */
#define execveat iflame_execveat_entry
    .globl iflame_libc_execveat
    .hidden iflame_libc_execveat, execveat
    .set iflame_libc_execveat, execveat
#define INTERPOSE(name, what) entry name;
INTERCEPTED_FUNCTIONS(INTERPOSE)
iflame_interposers_end:
