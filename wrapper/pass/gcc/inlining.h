/* Adjusts gcc's choice of calls to inline. */
#ifndef IFLAME_WRAPPER_PASS_GCC_INLINING_H
#define IFLAME_WRAPPER_PASS_GCC_INLINING_H

#include "wrapper/pass/gcc/gcc.h"

namespace iflame
{

/* Call it once, before anything is compiled. */
void adjust_inlining();

/* At link time, for a program in which some files were compiled without the pass. The runtime cannot follow
 * a machine function that has both kinds of counting. */
void keep_called_hooks_apart();

/* A function that holds an inlined counted call pays for a block at each of its own calls. One that is
 * excluded by name is mostly called more often than any that is still counted, so it gets no such call. */
void note_counted(tree function);
void note_excluded_by_name(tree function);

/* Also for a function that is only declared. */
bool is_excluded_by_name(tree function);

} // namespace iflame

#endif
