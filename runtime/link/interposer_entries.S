#include "runtime/link/trampolines.inc"

    dispatcher iflame_interposed

    .globl iflame_interposers, iflame_interposers_end
    .hidden iflame_interposers, iflame_interposers_end
iflame_interposers:
/* glibc before 2.34 has no execveat, and a program must not find ours there. So this entry has a private
 * name. The public name is in an object of its own, which the wrapper can leave out, and which jumps to
 * iflame_libc_execveat. */
#define execveat iflame_execveat_entry
    .globl iflame_libc_execveat
    .hidden iflame_libc_execveat, execveat
    .set iflame_libc_execveat, execveat
#define INTERPOSE(name, what) entry name;
INTERCEPTED_FUNCTIONS(INTERPOSE)
iflame_interposers_end:
